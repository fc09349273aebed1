"""What editors, terminals, mail clients and locales do to a text file. Each change maps a text to bytes."""
import base64
import html
import quopri
import re
import shutil
from email.message import EmailMessage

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


def saved_mail(body, *headers):
    return encoded(MAIL_BEFORE.split("\n\n")[0] + "\nMIME-Version: 1.0\n" + "\n".join(headers) + "\n\n") + body


def flowed(text):
    """RFC 3676: a line that ends in a space goes on in the next."""
    def stuffed(piece):
        return " " + piece if piece.startswith((" ", ">", "From ")) else piece

    return each_line(text, lambda line: "\n".join(map(stuffed, re.findall(r".{60,}? (?=.)|.+", line.rstrip(" ")))))


def attached(content, name="profile.txt"):
    mail = EmailMessage()
    mail["Subject"] = "slow since release 2"
    mail.set_content("See the attachment. It began with build 4711\n")
    mail.add_alternative("<p>See the attachment.</p>", subtype="html")
    mail.add_attachment(content, maintype="application", subtype="octet-stream", filename=name)
    return mail


def numbered(text):
    return "".join(f"{number:6}\t{line}\n" for number, line in enumerate(text.removesuffix("\n").split("\n"), 1))


CHANGES = {
    "crlf": lambda text: encoded(text.replace("\n", "\r\n")),
    "cr": lambda text: encoded(text.replace("\n", "\r")),
    "bom": lambda text: b"\xef\xbb\xbf" + encoded(text),
    "utf-16": lambda text: encoded(text.replace("\n", "\r\n"), "utf-16"),
    "utf-16-be": lambda text: encoded(text, "utf-16-be"),
    "utf-32": lambda text: encoded(text, "utf-32"),
    "two-boms": lambda text: b"\xef\xbb\xbf" * 2 + encoded(text),
    "ctrl-z": lambda text: encoded(text.replace("\n", "\r\n") + "\x1a"),
    "double-spaced": lambda text: encoded(text.replace("\n", "\n\n")),
    "no-break-spaces": lambda text: encoded(re.sub(r"(?m)^ | (?= )", "\u00a0", text)),
    "tabs-for-blanks": lambda text: encoded(re.sub(r"(?m)^( {8})+", lambda run: "\t" * (len(run[0]) // 8), text)),
    "blanks-for-tabs": lambda text: encoded(text.expandtabs()),
    "times-of-a-log": lambda text: encoded(each_line(text, lambda line: "2026-03-03T09:15:02.1234567Z " + line)),
    "tagged-by-mpirun": lambda text: encoded(each_line(text, lambda line: "[1,0]<stdout>:" + line)),
    "labelled-by-srun": lambda text: encoded(each_line(text, lambda line: f" 0: {line}".rstrip())),
    "numbered": lambda text: encoded(numbered(text)),
    "no-last-newline": lambda text: encoded(text.rstrip("\n")),
    "blank-lines-around": lambda text: encoded(f"\n \n\n{text}\n\n\t\n"),
    "trailing-blanks": lambda text: encoded(each_line(text, lambda line: line + "  ")),
    "prompt": lambda text: in_shell(text, "ann@node7:~/run$ "),
    "bracket-prompt": lambda text: in_shell(text, "[root@node7 run]# ", "head -n 5000 profile.1"),
    "bare-prompt": lambda text: in_shell(text, "$ ", "./show -p 4242"),
    "powershell-prompt": lambda text: in_shell(text, "PS C:\\Users\\ann> ", "type profile"),
    "cmd-prompt": lambda text: in_shell(text, "C:\\Users\\ann>", "type profile"),
    "zsh-prompt": lambda text: in_shell(text, "node7% "),
    "fish-prompt": lambda text: in_shell(text, "ann@node7 ~/run> "),
    "arrow-prompt": lambda text: in_shell(text, "\u279c  run git:(main) "),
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
    "quoted-printable-mail": lambda text: saved_mail(quopri.encodestring(CHANGES["plain-in-mail"](text)),
                                                     "Content-Transfer-Encoding: quoted-printable"),
    "base64-mail": lambda text: saved_mail(base64.encodebytes(encoded(text)), "Content-Transfer-Encoding: base64"),
    "flowed-mail": lambda text: saved_mail(encoded(flowed(text)), "Content-Type: text/plain;\n format=flowed"),
    "attached-to-mail": lambda text: attached(encoded(text)).as_bytes(),
    "page-of-issue": lambda text: encoded(f"<!DOCTYPE html>\n<p>Slow\n<pre><code>{html.escape(text)}</code></pre>"),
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
