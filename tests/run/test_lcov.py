from playprobe.run.lcov import as_lcov


def test_a_record_for_each_file_with_its_totals():
    code = {
        "functions": {"a b.js:1:1 f, g": True, "a b.js:5:3 (anonymous)": False},
        "lines": {"a b.js:6": False, "a b.js:2": True, "x.tscn::1:3": True},
        "branches": {"a b.js:2:5 never entered": True, "a b.js:2:5 never skipped": False},
        "sectors": {"7": True},
    }
    assert as_lcov(code).splitlines() == [
        *("TN:playprobe", "SF:a b.js", "FN:1,f  g:1", "FNDA:1,f  g:1"),
        *("FN:5,(anonymous):5", "FNDA:0,(anonymous):5", "FNF:2", "FNH:1"),
        *("BRDA:2,0,0,1", "BRDA:2,0,1,0", "BRF:2", "BRH:1"),
        *("DA:2,1", "DA:6,0", "LF:2", "LH:1", "end_of_record"),
    ]
