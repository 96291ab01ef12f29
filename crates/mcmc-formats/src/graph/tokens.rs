//! The words, strings and signs that GML and DOT are made of.

use std::borrow::Cow;

use crate::read::{Fault, Parsed, excerpt, refuse};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Word(&'a str),
    Text(Cow<'a, str>),
    Sign(&'a str),
    End,
}

/// Splits off the token that some text, which is not empty, begins with.
pub(super) type Scanner = for<'a> fn(&'a str) -> Result<(Token<'a>, usize), &'static str>;

/// A stream of tokens, without blanks and comments.
pub(super) struct Tokens<'a> {
    pub current: Token<'a>,
    /// The line of the current token.
    pub line: usize,
    /// From the current token on.
    rest: &'a str,
    length: usize,
    scanner: Scanner,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(text: &'a str, scanner: Scanner) -> Parsed<Self> {
        let mut tokens = Self { current: Token::End, line: 1, rest: text, length: 0, scanner };
        tokens.advance()?;
        Ok(tokens)
    }

    /// Returns the current token, and moves to the next.
    pub(super) fn advance(&mut self) -> Parsed<Token<'a>> {
        self.pass(self.length);
        loop {
            if self.rest.trim_start().is_empty() {
                self.length = 0;
                return Ok(std::mem::replace(&mut self.current, Token::End));
            }
            self.pass(self.rest.len() - self.rest.trim_start().len());
            if self.rest.starts_with('#') || self.rest.starts_with("//") {
                self.pass(self.rest.find('\n').unwrap_or(self.rest.len()));
            } else if let Some(comment) = self.rest.strip_prefix("/*") {
                let Some(end) = comment.find("*/") else {
                    refuse!(self.line, "a comment is opened and never closed");
                };
                self.pass(end + 4);
            } else {
                let (token, length) =
                    (self.scanner)(self.rest).map_err(|cause| Fault::new(self.line, cause))?;
                self.length = length;
                return Ok(std::mem::replace(&mut self.current, token));
            }
        }
    }

    fn pass(&mut self, length: usize) {
        let (passed, rest) = self.rest.split_at(length);
        self.line += passed.bytes().filter(|&byte| byte == b'\n').count();
        self.rest = rest;
    }

    /// Whether the current token is this sign, or this bare word in any letter case.
    pub(super) fn at(&self, wanted: &str) -> bool {
        matches!(self.current, Token::Sign(text) | Token::Word(text) if text.eq_ignore_ascii_case(wanted))
    }

    /// Moves past `wanted`, if it is there.
    pub(super) fn eat(&mut self, wanted: &str) -> Parsed<bool> {
        Ok(self.at(wanted) && self.advance().map(|_| true)?)
    }

    pub(super) fn expect(&mut self, wanted: &str) -> Parsed<()> {
        if self.eat(wanted)? { Ok(()) } else { Err(self.unexpected(&format!("'{wanted}'"))) }
    }

    /// Takes a word or a string.
    pub(super) fn value(&mut self, what: &str) -> Parsed<Cow<'a, str>> {
        let value = match &self.current {
            Token::Word(word) => Cow::Borrowed(*word),
            Token::Text(text) => text.clone(),
            _ => return Err(self.unexpected(what)),
        };
        self.advance().map(|_| value)
    }

    pub(super) fn unexpected(&self, wanted: &str) -> Fault {
        let found = match self.current {
            Token::End => "the end of the file".into(),
            _ => excerpt(&self.rest[..self.length]),
        };
        Fault::new(self.line, format!("expected {wanted}, but found {found}"))
    }
}
