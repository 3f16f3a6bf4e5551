"""Each sample has a number in each definition, so a symbol is right if it gets its own numbers."""

import re

import pytest

from okf_memory.codebase.languages import LANGUAGES, language_of
from okf_memory.codebase.narrowing import CannotNarrow, find_definition
from okf_memory.format.refs import parse_ref

SCRIPT = """
export const LIMIT = 1, { first, key: second } = load(2)
@sealed(3) export class Server {
  port = 4
  @logged(5)
  // why
  start() { return 6 }
  #stop() { return 7 }
}
function start() { const local = 8; return 9 }
export const api = { get: () => 10, 'put'() { return 11 } }
exports.run = function () { return 12 }
Old.prototype.go = function () { return 13 }
;(function () { function wrapped() { return 14 } })()
export default { name: 15 }
"""
IN_SCRIPT = (
    "LIMIT=1,2 second=1,2 key= Server=3,4,5,6,7 Server.port=4 Server.start=5,6 Server#start=5,6 "
    "Server.#stop=7 start=8,9 local= start.local=8 api.get=10 api.put=11 run=12 Old.go=13 "
    "wrapped=14 default=15"
)
TYPES = """
export function pick(a: 20): 21
export function pick(a: 22) { return 23 }
interface Shape { area(): 24; sides: 25 }
type Id = 26
enum Level { Low = 27, High }
namespace Outer { export const inner = 28 }
abstract class Base { abstract run(): 29 }
"""
IN_TYPES = (
    " pick=20,21,22,23 Shape=24,25 Shape.area=24 Shape.sides=25 Id=26 Level.High=27 "
    "Outer.inner=28 Base.run=29"
)
C = """
#define LIMIT 1
#define TWICE(x) ((x) * 2)
static const char *names[3], *more;
struct point { int x[4]; int (*draw)(int a[5]); };
typedef struct { int size[6]; } buffer;
enum level { LOW = 7, HIGH };
struct point *make(int a[8]);
struct point *make(int a[9]) { int local = 10; }
"""
IN_C = (
    "LIMIT=1 TWICE=2 names=3 more=3 point=4,5 point.draw=5 buffer=6 buffer.size=6 LOW=7 HIGH=7 "
    "make=8,9,10 local="
)
SAMPLES = {
    "a.js": (SCRIPT, IN_SCRIPT),
    "a.ts": (SCRIPT + TYPES, IN_SCRIPT + IN_TYPES),
    "a.tsx": (TYPES + "const App = () => <b>{1}</b>", IN_TYPES + " App=1"),
    "a.c": (C, IN_C),
    "a.cpp": (
        C
        + """namespace db {
        class DB_EXPORT Table { public: int Get() { return 20; } int rows = 21; };
        template <int N = 22> int& Cache<N>::Find() { return 23; }
        Cache::~Cache() { free(24); }
        using Key = Array<25>;
        }""",
        IN_C + " Table=20,21 db::Table::Get=20 Cache::Find=22,23 Cache::~Cache=24 Key=25",
    ),
    "a.cs": (
        """namespace App;
        [Route(1)] class Api { const int Limit = 2; int Size { get; } = 3;
          Api() { F(4); } [Get(5)] int Run() => 6; int Run(int a) => 7; }
        enum Level { Low = 8, High = 9 }  record Point(int X = 10);""",
        "Api=1,2,3,4,5,6,7 Limit=2 Api.Size=3 Api.Api=4 Api.Run=5,6,7 Level.Low=8 Point=10",
    ),
    "a.go": (
        """package a
        const ( Limit = 1; Other = 2 )
        const ( Low = iota + 3; High )
        var first, second = 4, 5
        type Server[T any] struct { Port [6]int }
        type Store interface { Get() [7]int }
        func (s *Server[T]) Start() { local := 8 }
        func Start() { run(9) }
        """,
        "Limit=1 High=3 second=4,5 Server=6 Server.Port=6 Store.Get=7 Server.Start=8 Start=9",
    ),
    "a.java": (
        """@Route(1) class Api { static final int LIMIT = 2;
          @Get(3) int run() { return 4; } int run(int a) { int local = 5; }
          enum Level { LOW(6), HIGH(7) } }""",
        "Api=1,2,3,4,5,6,7 LIMIT=2 Api.run=3,4,5 Api.Level.LOW=6 local=",
    ),
    "a.kt": (
        """class Api(val port: Int = 1) {
          companion object {
            const val LIMIT = 2
          }
          val size: Int
            get() = 3
          @Get(4) fun run() = 5
        }
        fun <T> List<T>.second() = 6
        object Registry {
          val all = 7
        }
        """,
        "Api.port=1 Api.LIMIT=2 Api.Companion.LIMIT=2 size=3 Api.run=4,5 List.second=6 Registry=7",
    ),
    "a.php": (
        """<?php namespace App; const LIMIT = 1; define('SIZE', 2); other('NOT', 0);
        class Api { const MAX = 3; public $port = 4; #[Get(5)] function run() { return 6; } }
        function run() { return 7; }""",
        "LIMIT=1 SIZE=2 NOT= Api::MAX=3 Api.port=4 Api::$port=4 Api::run=5,6 run=7",
    ),
    "a.py": (
        "LIMIT: int = 1\nwidth, height = 2, 3\nA = B = 4\nTABLE = {}\nTABLE['a'] = 5\n"
        "class Api:\n  port = 6\n  @get(7)\n  def run(self):\n    'Not 0.'\n    local = 8\n"
        "@overload\ndef run(a=9): ...\ndef run(): return 10\ntype Id = Size[11]\n",
        "LIMIT=1 height=2,3 B=4 TABLE=5 Api=6,7,8 port=6 Api.run=7,8 local= run=9,10 Id=11",
    ),
    "a.rb": (
        "module App\n class Api::V\n  LIMIT = 1\n  TEXT = <<~END\n   2\n  END\n"
        "  def run?; 3; end\n  def self.build; 4; end\n  private def port=(a); 5; end\n"
        "  scope :recent, -> { 6 }\n  validates :name, size: 7\n end\nend\n",
        "App::Api::V=1,2,3,4,5,6,7 LIMIT=1 TEXT=2 V#run?=3 V.build=4 port==5 recent=6 name=",
    ),
    "a.rs": (
        """const LIMIT: usize = 1;
        #[repr(align(2))] /// Why.
        struct Server<T> { port: [T; 3] }
        impl<T> Server<T> { #[cost(4)] fn start() { 5 } }
        impl<'a, T> Run for &'a mut Server<T> { fn run() { 6 } }
        enum Level { Low = 7, High = 8 }
        mod inner { fn start() { 9 } }
        macro_rules! twice { () => { 10 } }""",
        "LIMIT=1 Server=2,3,4,5,6 Server.port=3 Server::start=4,5 Server.run=6 Level::Low=7 "
        "inner::start=9 twice=10",
    ),
    "a.swift": (
        """let limit = 1
        struct Api {
          var size: Int { 2 }
          init() { f(3) }
          @Get(4) func run() -> Int { 5 }
        }
        extension Api { func run(a: Int) { f(6) } }
        enum Level: Int { case low = 7 }""",
        "limit=1 Api=2,3,4,5,6 Api.size=2 Api.init=3 Api.run=4,5,6 Level.low=7",
    ),
    "a.json": (
        '{// why\n"scripts": {"test": "1 // /*", "test:unit": 2,}, /* 0 */ "a.b": [3, {"c": 4},],'
        '"needs": {"@types/node": 5}}',
        "scripts=1,2 scripts.test=1 test= a.b=3,4 a.b.1.c=4 a.b[1]=4 a= needs.@types/node=5 "
        "/scripts/test:unit=2",
    ),
    "a.yaml": (
        "on: {push: 1}\nbase: &base {a: 2, b: 0}\njob:\n  <<: *base\n  b: !Ref 3\n---\non: [4]\n",
        "on=1,0,4 on.push=1 job=3,2 job.a=2 job.b=3 push=",
    ),
    "a.toml": (
        "[tool.ruff]\nline-length = 1 # 0\n[[bin]]\nname = 2\n",
        "tool=1 tool.ruff.line-length=1 bin.0.name=0,2 ruff=",
    ),
}


def numbers_in(path, data, symbol):
    definition = find_definition(path, data, parse_ref(f"{path}#{symbol}").symbol)
    if definition is None:
        return ""
    text = " ".join(token.text for token in definition.tokens)
    return ",".join(re.findall(r"(?<!a\.b\.)\d+", text))


def test_every_language_has_a_sample():
    assert {language_of(path) for path in SAMPLES} >= set(LANGUAGES)


@pytest.mark.parametrize("path", SAMPLES)
@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_a_symbol_gets_its_definition_and_no_other(path, encoding, line_end):
    text, answers = SAMPLES[path]
    data = text.replace("\n", line_end).encode(encoding)
    expected = dict(answer.rsplit("=", 1) for answer in answers.split())
    assert {symbol: numbers_in(path, data, symbol) for symbol in expected} == expected


def test_a_definition_has_the_lines_of_its_attributes_and_overloads():
    source = b"fn a() {}\n#[test]\nfn b() {\n}\nfn c() {}\nfn b() {}\n"
    assert find_definition("a.rs", source, "b").spans == [(2, 2), (3, 4), (6, 6)]


ALIASES = "a0: &a0 [1, 1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.ts", "function other( {"),
        ("a.ts", "function run() { if (a) { return 1 }"),
        ("a.go", "package a\n<<<<<<< HEAD\nfunc other() {}\n=======\n"),
        ("a.java", "class A { void other() {}"),
        ("a.cc", "class A { void run() LOCKS(mutex) { work(); } };"),
        ("a.kt", "actual open class run {\n  actual companion object {\n  }\n}\n"),
        ("a.json", '{"other": '),
        ("a.json", "[" * 100_000),
        ("a.json", '"' + '\\"' * 50_000),
        ("a.yaml", "[" * 100_000),
        ("a.toml", "other ="),
        ("a.yaml", "other: {{ .Values.a }}: ]"),
        ("a.yaml", "run: &a [*a]"),
        ("a.yaml", ALIASES),
        ("a.sql", "select 1"),
        ("a.js", "//" + " " * 1_000_000),
    ],
    ids=lambda value: value[:20],
)
def test_no_name_is_called_gone_or_cut_short_where_the_file_cannot_be_read(path, text):
    with pytest.raises(CannotNarrow):
        find_definition(path, text.encode(), "run")


def test_an_error_elsewhere_in_the_file_does_not_hide_a_definition():
    assert numbers_in("a.c", b"int run() { return 1; }\nint b() { @@ 2; }\n", "run") == "1"


def test_an_emptied_file_defines_nothing():
    assert find_definition("a.ts", b"\n", "run") is None


def test_deep_code_needs_no_recursion():
    source = "const run = " + "1 + " * 3000 + "1"
    assert numbers_in("a.js", source.encode(), "run").count("1") == 3001
