"""First inputs for each fuzz target, made from the samples, and the inputs that once found faults."""
import gzip
import io
import lzma
import re
import tarfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
DATA = ROOT / "tests" / "data"
FOLDER_OF_TARGET = {"ncprof": "saved"}
POLICY = DATA / "dmprof" / "policy.json"
NAMES = [
    "std::vector<int, std::allocator<int> >::push_back(int const&) [clone .isra.0]",
    "auto (anonymous namespace)::f[abi:cxx11]<char>(void (*)(int))::{lambda(int)#1}::operator()(int) const",
    "bool operator< <A>(A const&, A const&)",
    "<alloc::vec::Vec<T> as core::ops::drop::Drop>::drop",
    "_ZNSt6vectorIiSaIiEE9push_backERKi",
    "_RNvCs15kBYyAo9fc_7mycrate7example",
    "/src/\u65e5\u672c\u8a9e/e\u0301\u202e\x1b[2J.c",
]


def files_of(folder: Path) -> dict[str, bytes]:
    return {str(path.relative_to(folder)): path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file()}


def bundle(files: dict[str, bytes]) -> bytes:
    """Several files as one input: see bundle.c."""
    return b"\n".join(b"==> %s <==\n%s" % (name.encode(), content) for name, content in files.items())


def as_input(sample: Path) -> bytes:
    return bundle(files_of(sample)) if sample.is_dir() else sample.read_bytes()


def samples(pattern: str) -> list[Path]:
    return sorted(path for path in DATA.glob(pattern) if path.parent.name != "programs" and path != POLICY)


def archive(files: dict[str, bytes], dialect: int) -> bytes:
    """With a long name and a hard link, and without the padding after the end mark."""
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w", format=dialect) as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(f"{'long' * 24}/{name}")
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
        link = tarfile.TarInfo(".link")
        link.type, link.linkname = tarfile.LNKTYPE, "./.link"
        tar.addfile(link)
        length = out.tell() + tarfile.BLOCKSIZE
    return out.getvalue()[:length]


def reader_seeds(target: str) -> list[bytes]:
    found = samples(f"{FOLDER_OF_TARGET.get(target, target)}/*")
    seeds = [as_input(sample) for sample in found]
    if target == "dmprof":
        seeds += [bundle({POLICY.name: POLICY.read_bytes(), **files_of(sample)}) for sample in found]
    return seeds + [bundle({"run.1": seed, "run.2": seed}) for seed in seeds if not seed.startswith(b"==> ")][:2]


def text_seeds() -> list[bytes]:
    text = "main;caf\u00e9 1\nmain;\U0001f600 2\n"
    plain = text.encode()
    return [text.encode("utf-16"), text.encode("utf-16-be"), text.encode("utf-8-sig"), plain.replace(b"\n", b"\r\n"),
            b"\x1b[1;31ma\x1b[0m\x1b]0;title\x07 1\n", b"> a 1\n> b 2\n>\n> c 3\n", gzip.compress(plain, mtime=0),
            lzma.compress(plain, preset=0), b"\x28\xb5\x2f\xfd\x20\x04\x21\x00\x00a 1\n"]


def seeds_of(target: str) -> list[bytes]:
    run = {"run/a.folded": b"main;work 1\n", "run/b.folded": b"main;rest 2\n"}
    special = {
        "detection": [as_input(sample) for sample in samples("*/*")],
        "probes": [path.read_bytes()[:1000] for path in samples("*/*") if path.is_file()],
        "views": [b"%d\n%s" % (index, as_input(sample)) for index, sample in enumerate(samples("*/*"))],
        "tar": [archive(run, dialect) for dialect in (tarfile.USTAR_FORMAT, tarfile.GNU_FORMAT, tarfile.PAX_FORMAT)],
        "json": [path.read_bytes() for path in samples("*/*.json")] + [b'["\\ud83d\\ude00\\n",-1.5e3,true,null]'],
        "xml": [path.read_bytes() for path in samples("*/*.xml")] + [b"<a id='&#x41;'><![CDATA[<]]><!-- c --></a>"],
        "text": text_seeds(),
        "theme": [path.read_bytes() for path in sorted(ROOT.glob("themes/*.json"))],
        "settings": [b'{"theme": "light", "export": "json", "ascii": true, "whole_names": false, "pane": true}'],
        "policy": [POLICY.read_bytes()],
        "names": [name.encode() for name in NAMES],
    }
    return special.get(target) or reader_seeds(target)


def keywords_of(target: str) -> set[str]:
    """The short strings in a reader's source, as C spells them."""
    name = FOLDER_OF_TARGET.get(target, target).replace("-", "_")
    sources = [*ROOT.glob(f"core/formats/{name}.c"), *ROOT.glob(f"core/formats/{name}/*.c")]
    code = "".join(re.sub(r"#include.*|/\*[\s\S]*?\*/|'.'", "", path.read_text()) for path in sources)
    strings = re.findall(r'"((?:[^"\\\n]|\\.)*)"', code)
    return {text for text in strings if re.fullmatch(r"[ -\[\]-~]{2,32}", text)}


def findings_of(target: str) -> list[Path]:
    return sorted(HERE.glob(f"findings/{target}/*"))
