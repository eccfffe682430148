//! The token of a server that other machines can reach. These servers listen on loopback alone.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};

use andernach_web::{Library, Token};
use serde_json::Value;

use crate::support::{Desk, Running};

/// The whole answer to a GET with these lines among its headers.
fn get(server: SocketAddr, path: &str, headers: &str) -> String {
    let mut stream = TcpStream::connect(server).unwrap();
    let request =
        format!("GET {path} HTTP/1.1\r\nHost: {server}\r\nConnection: close\r\n{headers}\r\n");
    stream.write_all(request.as_bytes()).unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    answer
}

fn status(answer: &str) -> &str {
    answer.split(' ').nth(1).unwrap()
}

#[test]
fn every_address_but_loopback_gets_a_new_token() {
    let token = |address: &str| Token::required_on(address.parse().unwrap());
    assert!(token("127.0.0.1").is_none() && token("::1").is_none());
    let mut tokens = ["0.0.0.0", "::", "192.0.2.1"].map(|it| token(it).unwrap().to_string());
    tokens.sort();
    assert!(tokens.windows(2).all(|pair| pair[0] != pair[1] && pair[0].len() == 32));
}

#[test]
fn a_server_with_a_token_answers_only_those_who_have_it() {
    let token = Token::required_on("0.0.0.0".parse().unwrap()).unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let server = listener.local_addr().unwrap();
    let library = Library::new(Default::default(), 1, Default::default());
    let required = Some(token.clone());
    std::thread::spawn(move || andernach_web::serve(listener, library, Vec::new(), required));

    let opened = get(server, &format!("/?token={token}"), "");
    assert_eq!(status(&opened), "200");
    let cookie = opened.lines().find_map(|line| line.strip_prefix("set-cookie: ")).unwrap();
    let (cookie, attributes) = cookie.split_once(';').unwrap();
    assert!(attributes.contains("HttpOnly"));

    for path in ["/", "/main.js", "/api/library"] {
        let answer = |headers: String| get(server, path, &headers);
        assert_eq!(status(&answer(format!("Cookie: theme=dark; {cookie}\r\n"))), "200");
        assert_eq!(status(&answer(format!("Authorization: Bearer {token}\r\n"))), "200");
        let refusals = [
            answer(String::new()),
            answer(format!("Cookie: {cookie}0\r\n")),
            answer(format!("Cookie: {cookie}\r\nOrigin: http://other.invalid\r\n")),
            get(server, &format!("{path}?token="), ""),
        ];
        for refusal in refusals {
            assert!(status(&refusal) == "403" && !refusal.contains(&token.to_string()), "{path}");
        }
    }
}

#[test]
fn serve_prints_its_token_in_its_link() {
    const TOKEN: &str = "a-token-for-this-test";
    let desk = Desk::new();
    let mut command = desk.command("serve --port 0 --json");
    command.env("ANDERNACH_TOKEN", TOKEN).stdout(std::process::Stdio::piped());
    let mut server = Running(command.spawn().unwrap());
    let mut line = String::new();
    BufReader::new(server.0.stdout.take().unwrap()).read_line(&mut line).unwrap();
    let printed: Value = serde_json::from_str(&line).unwrap();
    let link = url::Url::parse(printed["url"].as_str().unwrap()).unwrap();
    let address = link.socket_addrs(|| None).unwrap()[0];
    assert_eq!(printed["token"], TOKEN);
    assert_eq!(status(&get(address, &format!("/?{}", link.query().unwrap()), "")), "200");
    assert_eq!(status(&get(address, "/", "")), "403");

    let short = desk.command("serve --port 0").env("ANDERNACH_TOKEN", "short").output().unwrap();
    assert_eq!(short.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&short.stderr).contains("from 16 to 200"));
}
