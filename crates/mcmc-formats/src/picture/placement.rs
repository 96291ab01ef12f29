//! Placing a small graph in the plane.

use std::f64::consts::TAU;

const ROUNDS: usize = 300;

/// Points in the unit square whose distances are close to the graph's, by stress majorisation.
pub(super) fn place(vertices: usize, edges: &[(usize, usize)]) -> Vec<[f64; 2]> {
    let distances = distances(vertices, edges);
    let on_circle = |vertex: usize| (TAU * vertex as f64 / vertices as f64).sin_cos().into();
    let mut points: Vec<[f64; 2]> = (0..vertices).map(on_circle).collect();
    for vertex in (0..vertices).cycle().take(if vertices > 1 { ROUNDS * vertices } else { 0 }) {
        // Move to the weighted mean of the places where the other vertices would have this one.
        let ([x, y], mut sum, mut total) = (points[vertex], [0.0; 2], 0.0);
        for (&[other_x, other_y], &distance) in
            points.iter().zip(&distances[vertex]).filter(|&(_, &distance)| distance > 0.0)
        {
            let (dx, dy, weight) = (x - other_x, y - other_y, distance.powi(-2));
            let stretch = distance / (dx * dx + dy * dy).sqrt().max(1e-9);
            sum = [
                sum[0] + weight * (other_x + stretch * dx),
                sum[1] + weight * (other_y + stretch * dy),
            ];
            total += weight;
        }
        points[vertex] = sum.map(|sum| sum / total);
    }
    let bounds = [0, 1].map(|axis| {
        points
            .iter()
            .fold([f64::MAX, f64::MIN], |[low, high], at| [low.min(at[axis]), high.max(at[axis])])
    });
    let size = bounds.iter().fold(1e-9, |size, [low, high]| f64::max(size, high - low));
    points
        .iter()
        .map(|at| {
            [0, 1].map(|axis| 0.5 + (at[axis] - bounds[axis][0].midpoint(bounds[axis][1])) / size)
        })
        .collect()
}

/// Path lengths. Vertices with no path between them count as a little further than any with one.
fn distances(vertices: usize, edges: &[(usize, usize)]) -> Vec<Vec<f64>> {
    let mut neighbors = vec![Vec::new(); vertices];
    for &(a, b) in edges {
        neighbors[a].push(b);
        neighbors[b].push(a);
    }
    let from = |source: usize| {
        let (mut distances, mut queue) =
            (vec![f64::INFINITY; vertices], std::collections::VecDeque::from([source]));
        distances[source] = 0.0;
        while let Some(vertex) = queue.pop_front() {
            for &other in &neighbors[vertex] {
                if distances[other].is_infinite() {
                    distances[other] = distances[vertex] + 1.0;
                    queue.push_back(other);
                }
            }
        }
        distances
    };
    let mut all: Vec<Vec<f64>> = (0..vertices).map(from).collect();
    let apart = 1.0
        + all.iter().flatten().copied().filter(|distance| distance.is_finite()).fold(1.0, f64::max);
    all.iter_mut().flatten().for_each(|distance| *distance = distance.min(apart));
    all
}
