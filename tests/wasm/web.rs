//! The page in `examples/web`.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::{fs, thread};

use crate::common::{repo_path, require, run, temp_dir};
use crate::compile;
use crate::host::{Host, imports};

const WIDTH: i32 = 640;
const HEIGHT: i32 = 480;

fn module() -> Vec<u8> {
    compile(&fs::read_to_string(repo_path("examples/web/mandelbrot.si")).unwrap(), "-O2")
}

/// How many points of the page's first view are in the set.
fn points_inside(module: &[u8]) -> i32 {
    let mut host = Host::with_imports(module, |linker| _ = linker.func_wrap("env", "log", f64::ln).unwrap());
    let length = WIDTH * HEIGHT * 4;
    let pixels = host.put_on_heap(&vec![0; length as usize]);
    host.call("draw", (pixels, length, WIDTH, -0.6, 0.0, 3.2, 200)).unwrap()
}

#[test]
fn example_draws_the_set() {
    let module = module();
    assert_eq!(imports(&module), ["env.log"]);
    let area = f64::from(points_inside(&module)) * (3.2 / f64::from(WIDTH)).powi(2);
    assert!((1.5..1.56).contains(&area), "the set's area is about 1.507, not {area}");
}

fn serve(mut client: TcpStream, module: &[u8]) -> std::io::Result<()> {
    let head: Vec<String> =
        BufReader::new(&client).lines().map_while(Result::ok).take_while(|l| !l.is_empty()).collect();
    let (status, kind, body) = match head.first().and_then(|request| request.split(' ').nth(1)) {
        Some("/") => ("200 OK", "text/html", fs::read(repo_path("examples/web/index.html"))?),
        Some("/mandelbrot.wasm") => ("200 OK", "application/wasm", module.to_vec()),
        _ => ("404 Not Found", "text/plain", Vec::new()),
    };
    write!(client, "HTTP/1.0 {status}\r\nContent-Type: {kind}\r\nContent-Length: {}\r\n\r\n", body.len())?;
    client.write_all(&body)
}

#[test]
#[ignore = "starts a browser"]
fn page_runs_in_chromium() {
    if !require("chromium") {
        return;
    }
    let (module, server) = (module(), TcpListener::bind("127.0.0.1:0").unwrap());
    let (inside, address) = (points_inside(&module), server.local_addr().unwrap());
    thread::spawn(move || {
        thread::scope(|scope| {
            server.incoming().flatten().for_each(|client| _ = scope.spawn(|| serve(client, &module)));
        });
    });
    let profile = temp_dir();
    let mut chromium = Command::new("chromium");
    chromium.args(["--headless", "--no-sandbox", "--disable-gpu", "--virtual-time-budget=60000", "--dump-dom"]);
    // The browser is to reach nothing but this test's server.
    chromium.args(["--disable-background-networking", "--disable-component-update", "--no-proxy-server"]);
    chromium.arg("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    chromium.arg(format!("--user-data-dir={}", profile.path().display())).arg(format!("http://{address}/"));
    let page = run(&mut chromium).expect_success().stdout_text();
    assert!(page.contains(&format!(">{inside} of {} points are in the set.", WIDTH * HEIGHT)), "{page}");
}
