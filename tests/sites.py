"""A yard with a hall in it, which can be passed on either side."""

YARD = """
size = [40, 30]
seconds = 60
intruder = { start = [2, 15], speed = 2 }
target = { name = "safe", at = [37, 15], radius = 2 }
walls = [{ name = "hall", from = [15, 8], to = [25, 22] }]
"""
NORTH = "[[cameras]]\nat = [20, 26]\nrange = 6\n"
SOUTH = "[[cameras]]\nat = [20, 4]\nrange = 6\n"
GUARD = "[[guards]]\npatrol = [[8, 4], [32, 4]]\nrange = 8\nview = 120\n"


def site(folder, *parts):
    (path := folder / "yard.site.toml").write_text("".join(parts))
    return path
