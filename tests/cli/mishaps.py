"""What editors, terminals, mail clients and locales do to a text file. Each change maps a text to bytes."""
import re
import shutil

MAIL_BEFORE = """From: Ann Lee <ann@example.org>
To: dev@example.org
Subject: Re: slow since release 2
Date: Tue, 3 Mar 2026 09:15:02 +0100

Hi all,

I see it too, on node 12
of our cluster; it takes 3 times as long.

"""
MAIL_AFTER = "\nAny idea? It began with build 4711\n\nThanks,\nAnn\n-- \nAnn Lee, room 214\n"


def encoded(text, encoding="utf-8"):
    return text.encode(encoding, "surrogateescape" if encoding == "utf-8" else "replace")


def each_line(text, change):
    return "".join(change(line) + "\n" for line in text.removesuffix("\n").split("\n"))


def ended(text):
    return text.removesuffix("\n") + "\n"


def in_shell(text, prompt, command="cat profile"):
    return encoded(f"{prompt}{command}\n{ended(text)}{prompt}")


def quoted(text, mark="> "):
    return each_line(text, lambda line: (mark + line) if line else mark.rstrip())


def captured(text):
    """As script(1) records a session in a coloured shell."""
    prompt = "\x1b[?2004h\x1b]0;ann@node7: ~\x07\x1b[01;32mann@node7\x1b[00m:\x1b[01;34m~\x1b[00m$ "
    session = f"{prompt}cat profile\n\x1b[?2004l\r{ended(text)}{prompt}exit\n\x1b[?2004l\rexit\n".replace("\n", "\r\n")
    return encoded('Script started on 2026-03-03 09:15:02+01:00 [TERM="xterm" COLUMNS="80" LINES="24"]\n'
                   f'{session}\nScript done on 2026-03-03 09:15:09+01:00 [COMMAND_EXIT_CODE="0"]\n')


CHANGES = {
    "crlf": lambda text: encoded(text.replace("\n", "\r\n")),
    "cr": lambda text: encoded(text.replace("\n", "\r")),
    "bom": lambda text: b"\xef\xbb\xbf" + encoded(text),
    "utf-16": lambda text: encoded(text.replace("\n", "\r\n"), "utf-16"),
    "utf-16-be": lambda text: encoded(text, "utf-16-be"),
    "no-last-newline": lambda text: encoded(text.rstrip("\n")),
    "blank-lines-around": lambda text: encoded(f"\n \n\n{text}\n\n\t\n"),
    "trailing-blanks": lambda text: encoded(each_line(text, lambda line: line + "  ")),
    "prompt": lambda text: in_shell(text, "ann@node7:~/run$ "),
    "bracket-prompt": lambda text: in_shell(text, "[root@node7 run]# ", "head -n 5000 profile.1"),
    "bare-prompt": lambda text: in_shell(text, "$ ", "./show -p 4242"),
    "powershell-prompt": lambda text: in_shell(text, "PS C:\\Users\\ann> ", "type profile"),
    "colours": lambda text: encoded(each_line(text, lambda line: f"\x1b[0;32m{line}\x1b[m\x1b[K")),
    "captured-terminal": captured,
    "indented": lambda text: encoded(each_line(text, lambda line: "    " + line)),
    "indented-by-tab": lambda text: encoded(each_line(text, lambda line: "\t" + line if line else "")),
    "quoted": lambda text: encoded(quoted(text)),
    "quoted-in-mail": lambda text: encoded(f"{MAIL_BEFORE}Bob wrote:\n{quoted(text)}{MAIL_AFTER}"),
    "quoted-twice-in-mail": lambda text: encoded(
        f"{MAIL_BEFORE}Bob wrote:\n> Cy wrote:\n{quoted(text, '> > ')}>\n> Same here in version 3\n{MAIL_AFTER}"),
    "indented-in-mail": lambda text: encoded(MAIL_BEFORE + each_line(text, lambda line: "    " + line) + MAIL_AFTER),
    "fenced-in-issue": lambda text: encoded(f"It is slow since release 2\n\n```text\n{ended(text)}```\n{MAIL_AFTER}"),
    "plain-in-mail": lambda text: encoded(MAIL_BEFORE + ended(text) + MAIL_AFTER),
    "decimal-commas": lambda text: encoded(re.sub(r"(?<![^\s(\[])(\d+)\.(\d+)(?=[\s%:]|[eE][-+]\d)", r"\1,\2", text)),
}


def is_text(file):
    data = file.read_bytes()
    return bool(data) and not re.search(rb"[\x00-\x08]", data)


def files_of(profile):
    return sorted(path for path in profile.rglob("*") if path.is_file()) if profile.is_dir() else [profile]


def changed_copy(profile, change, folder):
    """Copies a profile, be it a file or a folder, and changes each of its text files."""
    copy = folder / profile.name
    (shutil.copytree if profile.is_dir() else shutil.copy)(profile, copy)
    for file in filter(is_text, files_of(copy)):
        file.chmod(0o644)
        file.write_bytes(change(file.read_bytes().decode("utf-8", "surrogateescape").replace("\r\n", "\n")))
    return copy
