"""Pi and OpenCode in their interactive modes, where all is read from the screen."""

import time
from collections.abc import Callable

from client import SETTLE, InteractiveClient
from others import Headless, OpenCodeClient, PiClient
from sandbox import wait_until, write
from scenario import Prompt


class OnScreen(InteractiveClient, Headless):
    # What the screen shows once the client takes a prompt.
    READY = "scripted"

    def submit(self, prompt: Prompt, finished: Callable[[], bool]) -> None:
        try:
            if not self.started:
                self.start(prompt.args)
            self.type(prompt.text)
            if prompt.escape_at:
                self.wait_for(prompt.escape_at)
                self.escape()
            wait_until(finished, "the turn to end")
            for text in [*prompt.told, *prompt.on_screen]:
                self.wait_for(text)
            # A block that should not come needs time to reach the model.
            time.sleep(3 * SETTLE)
        finally:
            write(self.sandbox.root / "screen.txt", self.tmux("capture-pane", "-p", "-S", "-"))

    def start(self, args: list[str]) -> None:
        self.started = True
        command = [*self.sandbox.env, *self.command(), *args]
        self.tmux("new-session", "-d", "-x", "130", "-y", "70", *command)
        self.wait_for(self.READY)
        time.sleep(SETTLE)

    def escape(self) -> None:
        self.tmux("send-keys", "Escape")
        time.sleep(SETTLE)


class InteractivePi(OnScreen, PiClient):
    pass


class InteractiveOpenCode(OnScreen, OpenCodeClient):
    def command(self) -> list[str]:
        return [word for word in super().command() if word != "run"]

    def escape(self) -> None:
        """It asks for a second Esc."""
        super().escape()
        super().escape()
