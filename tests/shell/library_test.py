"""What the web globals do to the run as a whole."""

from support.shell_case import ShellCase


class Library(ShellCase):
    def test_a_listener_s_error_is_uncaught_but_lets_the_others_run(self) -> None:
        output, errors = self.run_shell("-e", """const target = new EventTarget();
            for (const listener of [() => null.x, () => print('next')]) target.addEventListener('a', listener);
            print(target.dispatchEvent(new Event('a')))""", status=1)
        self.assertEqual(output, "next\ntrue\n")
        self.assertIn("TypeError", errors)

    def test_an_open_port_does_not_keep_the_shell_running(self) -> None:
        self.assert_prints("1", "-e", "const c = new MessageChannel(); c.port1.onmessage = (e) => print(e.data);"
                                      "c.port2.postMessage(1)")

    def test_what_they_hold_counts_against_the_memory_limit(self) -> None:
        for body in ("kept.push(new URL('a:' + 'b'.repeat(1e5)))", "port1.postMessage('a')", "setImmediate(print)",
                     "process.nextTick(print)", "AbortSignal.timeout(1e6)", "new URL('a:' + 'é'.repeat(2e6))"):
            with self.subTest(body):
                self.run_shell("--memory-limit=8M", "-e",
                               f"const kept = [], {{ port1 }} = new MessageChannel(); for (;;) {body}", status=3)

    def test_a_signal_lets_go_of_dependents_that_nothing_waits_for(self) -> None:
        self.assert_prints("heard", "--memory-limit=8M", "-e", """const controller = new AbortController();
            AbortSignal.any([controller.signal]).onabort = () => print('heard');
            for (let i = 0; i < 30000; i++) await AbortSignal.any([controller.signal]);
            controller.abort()""")

    def test_they_are_there_whatever_was_done_to_the_global_object(self) -> None:
        self.assert_prints("a:b true", "-e",
                           "Object.freeze(globalThis); print(new URL('a:b'), URL === URL && process === process)")
        self.assert_prints("1 2 3", "-e", "var URL = 1; let crypto = 2; function Event() { return 3 }"
                                          "print(URL, crypto, Event())")
