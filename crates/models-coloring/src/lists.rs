//! The colours that each vertex may take.

use crate::Color;

#[derive(Clone, Debug)]
pub(crate) struct Lists {
    pub colors: usize,
    /// Sorted lists, where an empty one allows every colour. All three are empty until one is set.
    lists: Vec<Box<[Color]>>,
    pinned: Vec<bool>,
    /// A bit for each colour, where that is shorter than the list.
    masks: Vec<Box<[u64]>>,
}

impl Lists {
    pub(crate) fn new(colors: usize) -> Self {
        Self { colors, lists: Vec::new(), pinned: Vec::new(), masks: Vec::new() }
    }

    /// `list` must be sorted, and not empty.
    pub(crate) fn set(&mut self, vertices: usize, vertex: usize, list: Vec<Color>) {
        self.lists.resize(vertices, Box::default());
        self.pinned.resize(vertices, false);
        self.pinned[vertex] = list.len() == 1;
        self.lists[vertex] = if list.len() == self.colors { Box::default() } else { list.into() };
        self.masks.resize(vertices, Box::default());
        self.masks[vertex] = Box::default();
        let words = self.colors.div_ceil(64);
        if self.lists[vertex].len() > words {
            let mut mask = vec![0; words];
            self.mark(vertex, &mut mask);
            self.masks[vertex] = mask.into();
        }
    }

    /// Sets a bit for each colour of a vertex's list, and clears the others.
    #[inline(always)]
    pub(crate) fn mark(&self, vertex: usize, mask: &mut [u64]) {
        if self.masks[vertex].is_empty() {
            mask.fill(0);
            self.lists[vertex]
                .iter()
                .for_each(|&color| mask[color as usize / 64] |= 1 << (color % 64));
        } else {
            mask.copy_from_slice(&self.masks[vertex]);
        }
    }

    /// A vertex's list, unless it has every colour.
    #[inline]
    pub(crate) fn of(&self, vertex: usize) -> Option<&[Color]> {
        self.lists.get(vertex).filter(|list| !list.is_empty()).map(|list| &**list)
    }

    pub(crate) fn size(&self, vertex: usize) -> usize {
        self.of(vertex).map_or(self.colors, <[Color]>::len)
    }

    #[inline]
    pub(crate) fn allows(&self, vertex: usize, color: Color) -> bool {
        self.of(vertex).is_none_or(|list| list.binary_search(&color).is_ok())
    }

    /// Colour number `index` of a vertex's list.
    #[inline]
    pub(crate) fn nth(&self, vertex: usize, index: usize) -> Color {
        self.of(vertex).map_or(index as Color, |list| list[index])
    }

    pub(crate) fn pinned(&self) -> Option<&[bool]> {
        (!self.pinned.is_empty()).then_some(&self.pinned)
    }

    /// Whether all colours are interchangeable.
    pub(crate) fn are_full(&self) -> bool {
        self.lists.iter().all(|list| list.is_empty())
    }

    /// Whether each vertex has one colour or all of them.
    pub(crate) fn are_only_pins(&self) -> bool {
        self.lists.iter().all(|list| list.len() <= 1)
    }
}
