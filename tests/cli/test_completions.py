"""The completions, in the real shells, against what the program accepts."""
import os
import re
import shlex

import pytest

from harness import ROOT, call, need
from listed import SAMPLE, built_file, offered_instead, options, section_of_help
from pseudo_terminal import typed_into


def bash_offers(line, folder):
    words = re.findall(r"=|[^ =]+", line) + ([""] if line.endswith(" ") else [])
    return call(need("bash"), "--norc", "-c", f"""
        . {shlex.quote(str(built_file("completions/ncprof")))}
        COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}
        _ncprof && printf '%s\\n' "${{COMPREPLY[@]}}"
    """, cwd=folder).split()


def fish_offers(line, folder):
    script = f"source {shlex.quote(str(built_file('completions/ncprof.fish')))}; complete -C {shlex.quote(line)}"
    printed = call(need("fish"), "--no-config", "-c", script, cwd=folder, env={**os.environ, "HOME": str(folder)})
    return [re.sub(r"^--[\w-]+=(?=.)", "", offer.split("\t")[0]) for offer in printed.splitlines()]


def zsh_offers(line, folder):
    """zsh completes only at a prompt, so a key there writes all the matches to a file."""
    (folder / ".zshrc").write_text(f"""
        fpath=({shlex.quote(str(built_file("completions/_ncprof").parent))} $fpath)
        autoload -U compinit && compinit -u -d {shlex.quote(str(folder.parent / "zcompdump"))}
        compadd() {{ local -a all; builtin compadd -O all "$@"; print -l -- $all >>.offers; builtin compadd "$@" }}
        offer() {{ BUFFER={shlex.quote(line)}; CURSOR=$#BUFFER; zle complete-word; print FINI''SHED }}
        zle -N offer && zle-line-init() {{ zle offer }} && zle -N zle-line-init
        LISTMAX=1000
    """)
    assert "FINISHED" in typed_into([need("zsh"), "-d", "-i"], "", folder, until="FINISHED")
    return (folder / ".offers").read_text().split()


@pytest.fixture(params=[bash_offers, zsh_offers, fish_offers], ids=["bash", "zsh", "fish"])
def offers(request, tmp_path):
    return lambda line: {word.rstrip("=") for word in request.param(line, tmp_path)}


def test_every_option_is_offered(offers):
    assert offers("ncprof --") == set(options())


@pytest.mark.parametrize("option, values", [
    ("--view=", lambda: section_of_help("Views")),
    ("--format ", lambda: section_of_help("Formats")),
    ("--theme=", lambda: [theme.stem for theme in (ROOT / "themes").glob("*.json")]),
    ("--convert=", lambda: offered_instead("--convert=?", SAMPLE)),
    ("--group-by=", lambda: offered_instead("--group-by=?", SAMPLE) + ["type"]),
    ("record --tool=", lambda: offered_instead("record", "--tool=?", "--", "true")),
], ids=["view", "format", "theme", "convert", "group-by", "tool"])
def test_values_are_those_that_the_program_takes(offers, option, values):
    assert offers(f"ncprof {option}") == set(values())


def test_a_prefix_narrows_the_values(offers):
    assert offers("ncprof --view=fl") == {"flat", "flame"}


def test_record_is_offered(offers):
    assert "record" in offers("ncprof rec")


def test_a_command_follows_the_dashes_of_record(offers):
    assert "uname" in offers("ncprof record -- unam")


@pytest.mark.parametrize("shell_offers", [zsh_offers, fish_offers])
@pytest.mark.parametrize("line", ["ncprof ", "ncprof --csv --baseline=", "ncprof a b "])
def test_files_are_offered(shell_offers, line, tmp_path):
    (tmp_path / "perf.data").touch()
    assert "perf.data" in shell_offers(line + "pe", tmp_path)


def test_bash_completes_values_and_files_at_a_real_prompt(tmp_path):
    (tmp_path / "perf.data").touch()
    (tmp_path / "rc").write_text(f". {built_file('completions/ncprof')}; ncprof() {{ echo \"got $* END\"; }}")
    keys = "ncprof --vi\tbu\t--baseline=pe\t-o pe\tpe\t\n"
    printed = typed_into([need("bash"), "--rcfile", "rc", "-i"], keys, tmp_path, until="END")
    assert "got --view=butterfly --baseline=perf.data -o perf.data perf.data END" in printed
