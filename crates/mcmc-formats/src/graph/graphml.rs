//! GraphML. Graphs that are nested in nodes are flattened.

use std::error::Error;
use std::io::{self, Write};

use foldhash::HashSet;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::GraphFile;
use super::builder::Builder;
use super::vertices::Nodes;
use super::write::Written;
use crate::names::{from_xml_text, xml_text};
use crate::read::{Fault, Parsed, line_at, refuse};

/// Drawing programs nest groups, and their styles within those, some tens deep.
const MAX_DEPTH: usize = 1000;

/// An element that has begun and not yet ended.
enum Open {
    Node(u32),
    Edge {
        ends: [u32; 2],
        weight: Option<String>,
        line: usize,
    },
    /// The declaration of the key for weights.
    WeightKey,
    DefaultWeight,
    Weight,
    Label,
    /// What is ignored, with all that is in it.
    Foreign,
    Other,
}

struct Parser {
    nodes: Nodes,
    graph: Builder,
    open: Vec<Open>,
    /// The text since the last element began.
    content: String,
    weight_keys: HashSet<String>,
    label_key: Option<String>,
    default_weight: String,
    graphs: usize,
}

pub(super) fn read(text: &str, graph: Builder) -> Parsed<GraphFile> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let mut parser = Parser {
        nodes: Nodes::for_text(text),
        graph,
        open: Vec::new(),
        content: String::new(),
        weight_keys: HashSet::default(),
        label_key: None,
        default_weight: String::new(),
        graphs: 0,
    };
    let (mut line, mut counted) = (1, 0);
    loop {
        let at = reader.buffer_position() as usize;
        line += text.as_bytes()[counted..at].iter().filter(|&&byte| byte == b'\n').count();
        counted = at;
        match reader.read_event() {
            Ok(Event::Start(_)) if parser.open.len() == MAX_DEPTH => {
                refuse!(line, "elements are nested past the limit of {MAX_DEPTH}")
            }
            Ok(Event::Start(tag)) => {
                let element = parser.begin(&tag, line)?;
                parser.open.push(element);
                parser.content.clear();
            }
            Ok(Event::End(_)) => parser.end(line)?,
            Ok(Event::Text(text)) => parser.content.push_str(&text),
            Ok(Event::CData(text)) => parser.content.push_str(&text),
            Ok(Event::GeneralRef(name)) => {
                parser.content.push_str(&from_xml_text(&format!("&{};", &*name)))
            }
            Ok(Event::Eof) if !parser.open.is_empty() => {
                refuse!(line, "the file ends inside an element")
            }
            Ok(Event::Eof) if parser.graphs == 0 => {
                refuse!(1, "there is no <graph> in a <graphml>")
            }
            Ok(Event::Eof) => break,
            Ok(_) => {}
            Err(error) => {
                return Err(malformed(line_at(text, reader.error_position() as usize), &error));
            }
        }
    }
    if let graphs @ 2.. = parser.graphs {
        parser.graph.notes.push(format!("this is the first of {graphs} graphs in the file"));
    }
    parser.nodes.finish(parser.graph)
}

/// quick-xml's own message may give only the kind of fault, and leave the cause to its source.
fn malformed(line: usize, error: &dyn Error) -> Fault {
    Fault::new(line, format!("the XML is malformed: {}", error.source().unwrap_or(error)))
}

fn attribute(tag: &BytesStart<'_>, name: &str, line: usize) -> Parsed<Option<String>> {
    let found = tag.try_get_attribute(name).map_err(|error| malformed(line, &error))?;
    let value =
        found.map(|found| found.normalized_value(XmlVersion::Implicit1_0).map(String::from));
    value.transpose().map_err(|error| malformed(line, &error))
}

impl Parser {
    fn begin(&mut self, tag: &BytesStart<'_>, line: usize) -> Parsed<Open> {
        let element = tag.local_name().into_inner();
        let optional = |name| attribute(tag, name, line).map(Option::unwrap_or_default);
        let required = |name| {
            attribute(tag, name, line)?
                .ok_or_else(|| Fault::new(line, format!("the <{element}> has no {name}")))
        };
        Ok(match (element, self.open.last()) {
            (_, Some(Open::Foreign)) => Open::Foreign,
            ("graphml", None) => Open::Other,
            (_, None) => refuse!(line, "expected <graphml>, but found <{element}>"),
            ("graph", _) if self.open.len() == 1 => {
                self.graphs += 1;
                if self.graphs == 1 { Open::Other } else { Open::Foreign }
            }
            ("key", _) => {
                match (optional("attr.name")?.to_lowercase().as_str(), optional("for")?.as_str()) {
                    ("weight", "edge" | "all" | "") => {
                        self.weight_keys.insert(required("id")?);
                        Open::WeightKey
                    }
                    ("name" | "label", "node" | "all" | "") if self.label_key.is_none() => {
                        self.label_key = Some(required("id")?);
                        Open::Foreign
                    }
                    _ => Open::Foreign,
                }
            }
            ("default", Some(Open::WeightKey)) => Open::DefaultWeight,
            ("node", _) => Open::Node(self.nodes.declare(&required("id")?, line)?),
            ("edge", _) => {
                let mut end = |name| self.nodes.mention(&required(name)?, line);
                Open::Edge { ends: [end("source")?, end("target")?], weight: None, line }
            }
            ("hyperedge", _) => refuse!(line, "a <hyperedge> has no place in a simple graph"),
            ("data", Some(Open::Edge { .. })) if self.weight_keys.contains(&optional("key")?) => {
                Open::Weight
            }
            ("data", Some(Open::Node(_))) if self.label_key == Some(optional("key")?) => {
                Open::Label
            }
            ("data", _) => Open::Foreign,
            _ => Open::Other,
        })
    }

    fn end(&mut self, line: usize) -> Parsed<()> {
        let content = self.content.trim();
        match (self.open.pop(), self.open.last_mut()) {
            (Some(Open::Edge { ends: [a, b], weight, line }), _) => {
                self.graph.edge(a, b, weight.as_ref().unwrap_or(&self.default_weight), line)?;
            }
            (Some(Open::DefaultWeight), _) => self.default_weight = content.into(),
            (Some(Open::Weight), Some(Open::Edge { weight, .. })) => *weight = Some(content.into()),
            (Some(Open::Label), Some(Open::Node(node))) => self.nodes.label(*node, content, line),
            _ => {}
        }
        Ok(())
    }
}

pub(super) fn write(out: &mut dyn Write, graph: Written<'_>) -> io::Result<()> {
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<graphml xmlns="http://graphml.graphdrawing.org/xmlns">"#)?;
    writeln!(out, r#"  <graph edgedefault="undirected">"#)?;
    let id = |vertex: u32| xml_text(&graph.names.get(vertex as usize));
    for vertex in 0..graph.names.count() as u32 {
        writeln!(out, r#"    <node id="{}"/>"#, id(vertex))?;
    }
    for &(a, b) in graph.edges {
        writeln!(out, r#"    <edge source="{}" target="{}"/>"#, id(a), id(b))?;
    }
    writeln!(out, "  </graph>\n</graphml>")
}
