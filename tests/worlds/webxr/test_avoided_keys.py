"""Keys leave alone what `avoid` names, as the pointer does."""

MENU = """<canvas></canvas><button id="pay">Pay</button><script>
const pen = document.querySelector("canvas").getContext("2d");
let words = "Buy gems";
addEventListener("keydown", ({ code }) => {
  console.log(code);
  if (code === "Escape") words = "Score";
  if (code === "Tab") pay.focus();
});
(function draw() { pen.fillText(words, 9, 9); requestAnimationFrame(draw); })();
</script>"""


def test_no_key_goes_to_what_is_avoided(page):
    tester = page(MENU, avoid="buy|delete|pay")
    keys = "Enter", "Down", "Escape", "Enter", "Delete", "Tab", "Space"
    heard = [code for key in keys for code in tester.hold(f"key:{key}")]
    assert heard == ["ArrowDown", "Escape", "Enter", "Tab"]
