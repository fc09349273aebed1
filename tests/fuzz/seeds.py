"""First inputs for each fuzz target, made from the samples, and the inputs that once found faults."""
import base64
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
            lzma.compress(plain, preset=0), b"\x28\xb5\x2f\xfd\x20\x04\x21\x00\x00a 1\n", text.encode("utf-32"),
            b"\xc2\xa0 a 1\n\xa0b 2\n\x1a", b"[2026-03-03 09:15:02.5+01:00] a 1\n09:15:03 b 2\n", b"     1\ta 1\n",
            b"[1,0]<stdout>:a 1\n[1,0]<stdout>:\n", b"ann@node7 ~> cat a\na 1\nC:\\run>type b\nnode7% "]


def envelope_seeds() -> list[bytes]:
    parts = [b"Content-Type: text/plain; format=flowed; delsp=yes\n\n> main;wo \n> rk 1\n-- \n",
             b"Content-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n<p id=3Da>x=\ny</p>\n",
             b"Content-Type: message/rfc822\n\nContent-Type: multipart/mixed;\n boundary=in\n\n--in\n\na 1\n--in--\n",
             b'Content-Disposition: attachment; filename="a.out"\nContent-Transfer-Encoding: base64\n\n' +
             base64.encodebytes(b"events: Ir\nfn=main\n1 5\n")]
    mail = b'From a\nContent-Type: multipart/mixed; boundary="=_"\n\n--=_\n' + b"--=_\n".join(parts) + b"--=_--\n"
    return [mail, *parts, b"events: Ir\nob=3Da\nfl=3Da.c\nfn=3D" + b"f" * 70 + b"=\ng\n1 5\n",
            b"<html><pre class=a><code>a;b&lt;c&gt;&nbsp;1<br>a 2</code></pre><PRE>a;b<c> 3\n</PRE>"]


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
        "envelope": envelope_seeds(),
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
