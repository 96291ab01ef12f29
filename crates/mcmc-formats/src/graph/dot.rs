//! Graphviz's DOT language. A vertex is named by its id, not by its label.

use std::borrow::Cow;
use std::io::{self, Write};

use foldhash::HashMap;

use super::GraphFile;
use super::builder::Builder;
use super::tokens::{Token, Tokens};
use super::vertices::Vertices;
use super::write::Written;
use crate::read::{Parsed, refuse};

/// The parser recurses into subgraphs.
const MAX_DEPTH: usize = 100;
/// A few kilobytes of `{…} -- {…}` can ask for billions of edges.
const MAX_IMPLIED: usize = 1 << 24;

fn scan(text: &str) -> Result<(Token<'_>, usize), &'static str> {
    let in_word = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '.' || !c.is_ascii();
    let word = |from: usize| {
        let end = text[from..].find(|c| !in_word(c)).map_or(text.len(), |end| from + end);
        Ok((Token::Word(&text[..end]), end))
    };
    match text.as_bytes() {
        [b'-', b'-' | b'>', ..] => Ok((Token::Sign(&text[..2]), 2)),
        [b'-', b'0'..=b'9' | b'.', ..] => word(1),
        [b'"', ..] => scan_string(text).ok_or("a quote is opened and never closed"),
        [b'<', ..] => {
            let mut depth = 0_isize;
            let closes = |byte: u8| {
                depth += isize::from(byte == b'<') - isize::from(byte == b'>');
                depth == 0
            };
            let end = text.bytes().position(closes).ok_or("a '<' is never closed")?;
            Ok((Token::Text(text[1..end].into()), end + 1))
        }
        _ if text.starts_with(in_word) => word(0),
        _ => Ok((Token::Sign(&text[..1]), 1)),
    }
}

/// Only `\"` is an escape, and a backslash joins lines. `\\` stays two characters.
fn scan_string(text: &str) -> Option<(Token<'_>, usize)> {
    let (mut chars, mut string) = (text.char_indices().skip(1), String::new());
    loop {
        match chars.next()? {
            (at, '"') => return Some((Token::Text(string.into()), at + 1)),
            (_, '\\') => match chars.next()?.1 {
                '"' => string.push('"'),
                '\n' => {}
                other => string.extend(['\\', other]),
            },
            (_, other) => string.push(other),
        }
    }
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    vertices: Vertices,
    graph: Builder,
    /// The members of each named subgraph, which may be opened again.
    subgraphs: HashMap<Cow<'a, str>, Vec<u32>>,
    implied: usize,
}

pub(super) fn read(text: &str, graph: Builder) -> Parsed<GraphFile> {
    let mut tokens = Tokens::new(text, scan)?;
    tokens.eat("strict")?;
    if !tokens.eat("digraph")? {
        tokens.expect("graph")?;
    }
    let vertices = Vertices::for_text(text);
    let mut parser = Parser { tokens, vertices, graph, subgraphs: HashMap::default(), implied: 0 };
    if !parser.tokens.at("{") {
        parser.id()?;
    }
    parser.block(0, "")?;
    let Parser { mut tokens, vertices, mut graph, .. } = parser;
    tokens.eat(";")?;
    if ["strict", "graph", "digraph"].iter().any(|word| tokens.at(word)) {
        graph.notes.push("this is the first of several graphs in the file".into());
    } else if tokens.current != Token::End {
        return Err(tokens.unexpected("the end of the file"));
    }
    vertices.finish(graph)
}

impl<'a> Parser<'a> {
    fn id(&mut self) -> Parsed<Cow<'a, str>> {
        let mut id = self.tokens.value("a name")?;
        while self.tokens.eat("+")? {
            id.to_mut().push_str(&self.tokens.value("a string")?);
        }
        Ok(id)
    }

    /// Reads statements in braces, where edges weigh `weight` by default. Returns their vertices.
    fn block(&mut self, depth: usize, weight: &str) -> Parsed<Vec<u32>> {
        let mut weight = Cow::Borrowed(weight);
        if depth > MAX_DEPTH {
            refuse!(self.tokens.line, "subgraphs are nested past the limit of {MAX_DEPTH}");
        }
        self.tokens.expect("{")?;
        let mut members = Vec::new();
        while !self.tokens.eat("}")? {
            if self.tokens.eat("edge")? {
                weight = self.attributes()?.unwrap_or(weight);
            } else if self.tokens.eat("node")? || self.tokens.eat("graph")? {
                self.attributes()?;
            } else if self.tokens.current == Token::End {
                return Err(self.tokens.unexpected("'}'"));
            } else if !self.tokens.eat(";")? {
                let chain = self.chain(depth, &weight)?;
                members.extend(chain.into_iter().flatten().filter(|_| depth > 0));
            }
        }
        Ok(members)
    }

    /// Reads `a -- {b c} -- d [attributes]`, which may be as short as `a`.
    fn chain(&mut self, depth: usize, default: &str) -> Parsed<Vec<Vec<u32>>> {
        let (line, mut chain) = (self.tokens.line, vec![self.end(depth, default)?]);
        while self.tokens.eat("--")? || self.tokens.eat("->")? {
            chain.push(self.end(depth, default)?);
        }
        let weight = self.attributes()?;
        for pair in chain.windows(2) {
            self.imply(pair[0].len().saturating_mul(pair[1].len()).saturating_sub(1), line)?;
            for (&a, &b) in pair[0].iter().flat_map(|a| pair[1].iter().map(move |b| (a, b))) {
                self.graph.edge(a, b, weight.as_deref().unwrap_or(default), line)?;
            }
        }
        Ok(chain)
    }

    fn imply(&mut self, count: usize, line: usize) -> Parsed<()> {
        self.implied = self.implied.saturating_add(count);
        if self.implied > MAX_IMPLIED {
            refuse!(
                line,
                "subgraphs stand for more than the limit of {MAX_IMPLIED} edges and members"
            );
        }
        Ok(())
    }

    /// The vertices at one end of an edge. A setting such as `rankdir=LR` has none.
    fn end(&mut self, depth: usize, weight: &str) -> Parsed<Vec<u32>> {
        if self.tokens.eat("subgraph")? || self.tokens.at("{") {
            return self.subgraph(depth, weight);
        }
        let mut members = Vec::new();
        loop {
            let (line, id) = (self.tokens.line, self.id()?);
            if self.tokens.eat("=")? {
                return self.id().map(|_| members);
            }
            members.push(self.vertices.number(&id, line)?);
            // A port only says where on the node an edge is drawn.
            while self.tokens.eat(":")? {
                self.id()?;
            }
            if !self.tokens.eat(",")? {
                return Ok(members);
            }
        }
    }

    fn subgraph(&mut self, depth: usize, weight: &str) -> Parsed<Vec<u32>> {
        let name = if self.tokens.at("{") { None } else { Some(self.id()?) };
        let mut members =
            if self.tokens.at("{") { self.block(depth + 1, weight)? } else { Vec::new() };
        let earlier =
            name.as_ref().and_then(|name| self.subgraphs.remove(name)).unwrap_or_default();
        self.imply(earlier.len(), self.tokens.line)?;
        members.extend(earlier);
        members.sort_unstable();
        members.dedup();
        self.subgraphs.extend(name.map(|name| (name, members.clone())));
        Ok(members)
    }

    /// Reads any lists of attributes, and returns the weight among them.
    fn attributes(&mut self) -> Parsed<Option<Cow<'a, str>>> {
        let mut weight = None;
        while self.tokens.eat("[")? {
            while !self.tokens.eat("]")? {
                let key = self.id()?;
                let value = if self.tokens.eat("=")? { Some(self.id()?) } else { None };
                weight = if key == "weight" { value } else { weight };
                while self.tokens.eat(",")? || self.tokens.eat(";")? {}
            }
        }
        Ok(weight)
    }
}

fn quote(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\\\""))
}

/// DOT has no way to write a lone backslash before a quote, a line end or the end of a name.
pub(super) fn holds(name: &str) -> bool {
    let quoted = quote(name);
    scan_string(&quoted) == Some((Token::Text(name.into()), quoted.len()))
}

pub(super) fn write(out: &mut dyn Write, graph: Written<'_>) -> io::Result<()> {
    writeln!(out, "graph {{")?;
    let id = |vertex: u32| quote(&graph.names.get(vertex as usize));
    (0..graph.names.count() as u32).try_for_each(|vertex| writeln!(out, "  {};", id(vertex)))?;
    graph.edges.iter().try_for_each(|&(a, b)| writeln!(out, "  {} -- {};", id(a), id(b)))?;
    writeln!(out, "}}")
}
