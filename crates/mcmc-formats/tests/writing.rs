//! The bytes that the writers give.

use std::io::{Cursor, Write};

use mcmc_formats::ndarray::array;
use mcmc_formats::{
    DrawWriter, Names, OutputFile, Picture, Scene, StateWriter, write_vertex_table,
};

fn names(names: &[&str]) -> Names {
    Names::Listed(names.iter().map(|&name| name.into()).collect())
}

#[test]
fn names_stay_text_in_a_spreadsheet() {
    let mut text = Vec::new();
    let names = names(&["=1+1", "-7", "a,b", "say \"hi\"", "@x", "01"]);
    StateWriter::csv(&mut text, &names, &[-1, 1]).unwrap().write(&[0, 1, 1, 0, 0, 1]).unwrap();
    assert_eq!(
        String::from_utf8(text).unwrap(),
        "'=1+1,-7,\"a,b\",\"say \"\"hi\"\"\",'@x,01\n-1,1,1,-1,-1,1\n"
    );
}

#[test]
fn a_long_row_is_one_line() {
    let mut text = Vec::new();
    StateWriter::csv(&mut text, &Names::Numbered(8192), &[0, 10])
        .unwrap()
        .write(&[1; 8192])
        .unwrap();
    assert!(
        String::from_utf8(text).unwrap().ends_with(&format!("8192\n{}\n", ["10"; 8192].join(",")))
    );
}

#[test]
fn npy_takes_the_narrowest_type() {
    for (labels, kind, data) in
        [([-1, 127], "<i1", &[127, 255][..]), ([1, 128], "<i2", &[128, 0, 1, 0])]
    {
        let mut bytes = Vec::new();
        StateWriter::npy(&mut bytes, 1, 2, &labels).unwrap().write(&[1, 0]).unwrap();
        let header = std::str::from_utf8(&bytes[10..128]).unwrap();
        assert_eq!(
            header.trim_end(),
            format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': (1, 2), }}")
        );
        assert_eq!(
            (&bytes[..10], bytes[127], &bytes[128..]),
            (&b"\x93NUMPY\x01\x00\x76\x00"[..], b'\n', data)
        );
    }
}

#[test]
fn tables_keep_every_digit() {
    let mut text = Vec::new();
    let mut writer = DrawWriter::new(&mut text, &["x".into()]).unwrap();
    writer.write(array![[[1_000_000.123_456_789], [3e-7]]].view()).unwrap();
    writer.write(array![[[0.5], [-2.0]]].view()).unwrap();
    write_vertex_table(&mut text, &names(&["a"]), &["p".into(), "e".into()], |_| [Some(0.1), None])
        .unwrap();
    let expected = ".chain,.iteration,x\n1,1,1000000.123456789\n2,1,3e-7\n1,2,0.5\n2,2,-2.0\nvertex,p,e\na,0.1,\n";
    assert_eq!(String::from_utf8(text).unwrap(), expected);
}

#[test]
fn an_unfinished_file_leaves_the_old_one() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.csv");
    std::fs::write(&path, "old").unwrap();
    OutputFile::create(&path).unwrap().write_all(b"half").unwrap();
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "old");
    let mut file = OutputFile::create(&path).unwrap();
    file.write_all(b"new").unwrap();
    file.finish().unwrap();
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "new");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn a_lattice_is_drawn_row_by_row() {
    let (state, palette) = ([0, 1, 0, 0, 0, 1], [[1, 2, 3], [4, 5, 6]]);
    let picture = Picture {
        scene: Scene::Lattice(&[2, 3]),
        state: &state,
        palette: &palette,
        names: &Names::Numbered(6),
    };
    let mut bytes = Vec::new();
    picture.write_png(&mut bytes).unwrap();
    let mut reader = png::Decoder::new(Cursor::new(bytes)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    assert_eq!(
        reader.next_frame(&mut pixels).map(|frame| (frame.width, frame.height)).unwrap(),
        (192, 128)
    );
    for (at, pixel) in pixels.chunks(3).enumerate() {
        assert_eq!(pixel, palette[state[at / 192 / 64 * 3 + at % 192 / 64] as usize]);
    }
}

#[test]
fn names_stay_text_in_a_picture() {
    let names = names(&["<script>", "a&b", "alone"]);
    let picture = Picture {
        scene: Scene::Graph(&[(0, 1)]),
        state: &[0, 1, 1],
        palette: &[[0; 3], [255; 3]],
        names: &names,
    };
    let mut text = Vec::new();
    picture.write_svg(&mut text).unwrap();
    let text = String::from_utf8(text).unwrap();
    assert!(text.contains("&#60;script&#62;") && text.contains("a&#38;b") && !text.contains("NaN"));
    picture.write_png(std::io::sink()).unwrap();
}
