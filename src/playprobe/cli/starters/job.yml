# Set the repository's variable PLAYPROBE_GIT to the git URL that Playprobe is installed from.
name: Playprobe
on: [push, pull_request]

jobs:
  play:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install "playprobe$extras @ git+$$PLAYPROBE_GIT"
        env:
          PLAYPROBE_GIT: $${{ vars.PLAYPROBE_GIT }}
      - run: $set_up
      # Build or start your app here, if it needs that.
      - run: playprobe test
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: playprobe-out
          path: playprobe-out
