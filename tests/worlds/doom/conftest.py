import pytest

from tests.wads import BLUE_DOOR, EXIT, LIFT, OPENER, TELEPORT, Area, door, switch, write_wad


@pytest.fixture(scope="session")
def course(tmp_path_factory):
    """A door, a switch for another, a key, a lift, a teleporter to the exit, and a sealed room."""
    picture = """
        ############
        #@.d.#pp#+##
        #..#.lPpt###
        #s#rr#####x#
        ###k.##Q.+.#
        #+b..#######
        ############
    """
    return write_wad(
        tmp_path_factory.mktemp("wads") / "course.wad",
        picture,
        d=door(),
        s=switch(OPENER, acts_on=1),
        r=door(0, tag=1),
        b=door(BLUE_DOOR),
        l=Area(96, tag=2, special=LIFT, acts_on=2),
        p=Area(96),
        P="+",
        t=Area(96, special=TELEPORT, acts_on=3),
        q=Area(tag=3),
        Q="*",
        x=switch(EXIT),
    )
