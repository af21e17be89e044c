// This runs before the script has made any array iterator, whose prototypes are made on first touch.
let closed = 0;
Object.prototype.return = () => ({ closed: closed++ });
for (const item of [1, 2]) break;
delete Object.prototype.return;

test("for-of over an array calls a `return` that its iterator inherits", () => {
  assertEqual(closed, 1);
});
