"""Each allocation that a key leads to fails in turn. The browser then shows a screen that it would have shown anyway,
says that memory ran out, and goes on."""
import random
import shlex

import pytest

from harness import LONG
from terminals import FAILING, needs_failing_build, wait_until

pytestmark = needs_failing_build
LEAVE = "\x1b\x1b\x1bq"  # out of a list's search, the list, and the program
# The last key is the one that fails. A letter is one key, and so is each of tmux's names.
SCRIPTS = ["shop j 4", "shop j f Enter", "heap.out 9 j Enter", "shop j 6 / i n s Enter n", "shop j e",
           "shop j", "shop j 2", "shop j 3", "shop j 5", "shop j 6", "heap.out 7", "shop 8", "heap.out j 9", "shop j 0",
           "shop i", "shop j Enter j Enter [", "shop j >", "shop j 4 g +", "shop j 4 Enter", "shop j }", "shop } = }",
           "heap.out j ,", "shop / t", "shop / t a Tab", "shop j & t", "shop j H", "shop s", "shop j s j Enter",
           "shop s / c", "shop j m k Enter", "shop j t 0 . 0 . 2 Enter", "shop ?", "shop j C-r", "shop j Y"]


class Visit:
    """A run of the failing build, which tells through the terminal's title when a frame is whole."""

    def __init__(self, shell, folder, profile, failing_key, failing):
        self.report, self.keys, self.failing = folder / "report", 0, failing
        self.screen = shell(shlex.join([FAILING, "--jobs=1", profile]), size=(80, 13), FAIL_KEY=failing_key,
                            FAIL_FIRST=failing, FAIL_LAST=failing, FAIL_REPORT=self.report)

    def __str__(self):
        return f"request {self.failing} failed:\n{self.screen.text}"

    def look(self):
        """Waits until all keys are handled, and gives the screen's lines. None if the program has ended."""
        def is_settled():
            shown = self.screen.tmux("display", "-p", "-t", self.screen.name, "#{pane_title}", ";",
                                     "capture-pane", "-p", "-t", self.screen.name)
            self.title, *self.screen.lines = shown.splitlines()
            return self.title.startswith(f"{self.keys} ") or "ended: status" in shown

        wait_until(is_settled, lambda: f"key {self.keys} was never handled:\n{self.screen.text}")
        return None if "ended: status" in self.screen.text else self.screen.lines

    def press(self, *keys):
        if keys:
            self.keys += len(keys)
            self.screen.press(*keys)
        return self.look()

    @property
    def requests(self):
        return int(self.title.split()[1])

    def end(self, status=0):
        self.screen.has_ended(status).close()
        assert self.report.read_text().split()[1] == "0", "blocks were not freed"

    def quit(self):
        self.screen.press(LEAVE)
        self.end()


def chosen(requests, seed):
    """The first requests are the key's own, and the last ones the frame's."""
    every = range(1, requests + 1)
    chance = random.Random(seed)
    return every if LONG else chance.sample(every[:20], 3) + chance.sample(every, 3)


def is_among(lines, screens):
    """But for the last two lines, which are the message's and may push a prompt up, and an export's dialog."""
    end = next((index for index, line in enumerate(lines) if line.startswith(" Same as: ")), -2)
    return lines in screens or lines[:end] in [screen[:end] for screen in screens]


@pytest.mark.parametrize("script", SCRIPTS if LONG else SCRIPTS[:5])
def test_a_failure_leaves_a_good_screen(script, shell, folder):
    profile, *earlier, key = script.split()

    def start(failing):
        visit = Visit(shell, folder, profile, len(earlier) + 1, failing)
        return visit, [visit.look(), *map(visit.press, earlier)]

    visit, past = start(0)
    before, after, requests = past[-1], visit.press(key), visit.requests
    before_prompt = [screen for screen in past if "? help" in screen[-1]][-1]  # as a prompt may have to be given up
    good = [before, after, before_prompt]
    assert before != after
    visit.quit()
    for failing in chosen(requests, script):
        visit, _ = start(failing)
        shown = visit.press(key)
        assert shown, str(visit)
        if shown != after:
            assert "ut of memory" in shown[-1] and is_among(shown, good), str(visit)
            assert "last good screen" not in shown[-1] or shown[:-1] == before[:-1], str(visit)
            assert is_among(visit.press("C-l"), good), str(visit)
        visit.quit()


def test_a_failure_before_the_first_screen_is_told(shell, folder):
    visit = Visit(shell, folder, "shop", 0, 0)
    first, requests = visit.look(), visit.requests
    visit.quit()
    for failing in chosen(requests, "start"):
        visit = Visit(shell, folder, "shop", 0, failing)
        shown = visit.look()
        assert shown == first or "ut of memory" in visit.screen.text, str(visit)
        if shown:
            assert visit.press("C-l")[1:] == first[1:], str(visit)
            visit.quit()
        else:
            visit.end(1)
