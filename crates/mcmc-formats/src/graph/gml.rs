//! GML: nested lists of keys and values.

use std::borrow::Cow;
use std::io::{self, Write};

use super::GraphFile;
use super::builder::Builder;
use super::tokens::{Token, Tokens};
use super::vertices::Nodes;
use super::write::Written;
use crate::names::{from_xml_text, xml_text};
use crate::read::{Parsed, refuse};

fn scan(text: &str) -> Result<(Token<'_>, usize), &'static str> {
    if text.starts_with(['[', ']']) {
        Ok((Token::Sign(&text[..1]), 1))
    } else if let Some(inside) = text.strip_prefix('"') {
        let end = inside.find('"').ok_or("a quote is opened and never closed")?;
        Ok((Token::Text(from_xml_text(&inside[..end])), end + 2))
    } else {
        let end =
            text.find(|c: char| c.is_whitespace() || "[]\"".contains(c)).unwrap_or(text.len());
        Ok((Token::Word(&text[..end]), end))
    }
}

pub(super) fn read(text: &str, mut graph: Builder) -> Parsed<GraphFile> {
    let (mut tokens, mut nodes) = (Tokens::new(text, scan)?, Nodes::for_text(text));
    while !tokens.eat("graph")? {
        tokens.value("'graph ['")?;
        value(&mut tokens)?;
    }
    tokens.expect("[")?;
    while !tokens.eat("]")? {
        let line = tokens.line;
        if tokens.eat("node")? {
            let [Some(id), label, name] = record(&mut tokens, ["id", "label", "name"])? else {
                refuse!(line, "the node has no id");
            };
            let node = nodes.declare(&id, line)?;
            if let Some(label) = label.or(name) {
                nodes.label(node, &label, line);
            }
        } else if tokens.eat("edge")? {
            let keys = ["source", "target", "weight", "value"];
            let [Some(a), Some(b), weight, value] = record(&mut tokens, keys)? else {
                refuse!(line, "the edge needs a source and a target");
            };
            let (a, b) = (nodes.mention(&a, line)?, nodes.mention(&b, line)?);
            graph.edge(a, b, &weight.or(value).unwrap_or_default(), line)?;
        } else {
            tokens.value("a key or ']'")?;
            value(&mut tokens)?;
        }
    }
    while tokens.current != Token::End {
        if tokens.at("graph") {
            graph.notes.push("this is the first of several graphs in the file".into());
            break;
        }
        tokens.value("a key")?;
        value(&mut tokens)?;
    }
    nodes.finish(graph)
}

/// The values of some keys in a list.
fn record<'a, const N: usize>(
    tokens: &mut Tokens<'a>,
    keys: [&str; N],
) -> Parsed<[Option<Cow<'a, str>>; N]> {
    let mut values = [const { None }; N];
    tokens.expect("[")?;
    while !tokens.eat("]")? {
        let slot = keys.iter().position(|key| tokens.at(key));
        tokens.value("a key or ']'")?;
        if let (value, Some(slot)) = (value(tokens)?, slot) {
            values[slot] = value;
        }
    }
    Ok(values)
}

/// Takes a plain value, or passes over a list however deep.
fn value<'a>(tokens: &mut Tokens<'a>) -> Parsed<Option<Cow<'a, str>>> {
    if !tokens.eat("[")? {
        return tokens.value("a value").map(Some);
    }
    let mut depth = 1_usize;
    while depth > 0 {
        match tokens.advance()? {
            Token::Sign("[") => depth += 1,
            Token::Sign(_) => depth -= 1,
            Token::End => return Err(tokens.unexpected("']'")),
            _ => {}
        }
    }
    Ok(None)
}

pub(super) fn write(out: &mut dyn Write, graph: Written<'_>) -> io::Result<()> {
    writeln!(out, "graph [\n  directed 0")?;
    // GML is ASCII, with entities for the rest.
    let ascii = |c: char| if c.is_ascii() { c.to_string() } else { format!("&#{};", u32::from(c)) };
    for vertex in 0..graph.names.count() {
        let label: String = xml_text(&graph.names.get(vertex)).chars().map(ascii).collect();
        writeln!(out, "  node [ id {vertex} label \"{label}\" ]")?;
    }
    graph.edges.iter().try_for_each(|(a, b)| writeln!(out, "  edge [ source {a} target {b} ]"))?;
    writeln!(out, "]")
}
