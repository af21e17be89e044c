"""--cache=DIR: code that is kept between runs, and never changes what they do."""

from collections.abc import Callable
from pathlib import Path

from support.shell_case import ShellCase

APP = "import { twice } from './é.mjs'; import add from './add.cjs'; print(add(twice(20), 2));"


class Cache(ShellCase):
    def setUp(self) -> None:
        super().setUp()
        self.write("app.mjs", APP)
        self.write("é.mjs", "export const twice = (x) => x * 2;")
        self.write("add.cjs", "module.exports = (a, b) => a + b;")

    def run_app(self) -> str:
        return self.run_shell("--cache=kept/code", "app.mjs")[0].strip()

    def files(self) -> dict[str, int]:
        return {path.name: path.stat().st_ino for path in (self.folder / "kept/code").iterdir()}

    def test_a_second_run_compiles_and_writes_nothing(self) -> None:
        self.assertEqual(self.run_app(), "42")
        first = self.files()
        self.assertGreaterEqual(len(first), 3)
        self.assertEqual(self.run_app(), "42")
        self.assertEqual(self.files(), first)

    def test_a_changed_source_is_compiled_again(self) -> None:
        self.run_app()
        self.write("é.mjs", "export const twice = (x) => x * 3;")
        self.assertEqual(self.run_app(), "62")

    def test_damaged_files_and_those_that_others_may_write_are_replaced(self) -> None:
        self.run_app()
        damages: list[Callable[[Path], object]] = [
            lambda path: path.write_bytes(path.read_bytes()[:-1]),
            lambda path: path.write_bytes(path.read_bytes()[::-1]),
            lambda path: path.write_bytes(b""),
            lambda path: path.chmod(0o666),
        ]
        for damage in damages:
            before = self.files()
            for name in before:
                damage(self.folder / "kept/code" / name)
                # A second link keeps a new file from getting the same inode.
                (self.folder / name).unlink(missing_ok=True)
                (self.folder / name).hardlink_to(self.folder / "kept/code" / name)
            self.assertEqual(self.run_app(), "42")
            self.assertFalse(set(before.values()) & set(self.files().values()))

    def test_a_file_in_place_of_the_folder_is_an_error(self) -> None:
        self.assertIn("cannot use app.mjs as the cache", self.run_shell("--cache", "app.mjs", "-e", "1", status=2)[1])
        self.assertEqual((self.folder / "app.mjs").read_text(), APP)
