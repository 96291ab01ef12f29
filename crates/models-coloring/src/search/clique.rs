//! A bounded search for vertices that are all neighbours.

use mcmc_sites::Graph;

/// The adjacency tests that are made before giving up.
const WORK: usize = 20_000_000;

/// True only if there is a clique of `size` vertices. False may mean that the search gave up.
pub(crate) fn has_clique(graph: &Graph, size: usize) -> bool {
    let degree = |vertex: u32| graph.neighbors(vertex as usize).len();
    let mut roots: Vec<u32> =
        (0..graph.vertices() as u32).filter(|&vertex| degree(vertex) + 1 >= size).collect();
    roots.sort_by_key(|&vertex| degree(vertex));
    let mut rank = vec![0; graph.vertices()];
    (1..).zip(&roots).for_each(|(place, &vertex)| rank[vertex as usize] = place);
    let mut work = 0;
    for &root in &roots {
        // Each clique is sought from its vertex of least degree. Level k of the stack lists the
        // candidates that are neighbours of all the k + 1 vertices chosen so far.
        let mut later: Vec<u32> = graph
            .neighbors(root as usize)
            .iter()
            .copied()
            .filter(|&other| rank[other as usize] > rank[root as usize])
            .collect();
        later.sort_by_key(|&other| rank[other as usize]);
        let (mut stack, share) =
            (vec![later], work + (WORK / roots.len()).max(size * size).max(WORK / 100));
        while work < share && !stack.is_empty() {
            let chosen = stack.len();
            if chosen >= size {
                return true;
            }
            let candidates = &mut stack[chosen - 1];
            match candidates.pop().filter(|_| chosen + candidates.len() + 1 >= size) {
                None => drop(stack.pop()),
                Some(vertex) => {
                    work += 1 + candidates.len();
                    let neighbors = graph.neighbors(vertex as usize);
                    let common = candidates
                        .iter()
                        .copied()
                        .filter(|other| neighbors.binary_search(other).is_ok())
                        .collect();
                    stack.push(common);
                }
            }
        }
        if work > WORK {
            break;
        }
    }
    false
}
