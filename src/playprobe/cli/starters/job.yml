name: Playprobe
on: [push, pull_request]

jobs:
  play:
    runs-on: ubuntu-latest
    env:
      IS_MAIN: $${{ github.ref_name == github.event.repository.default_branch }}
      RUN: $${{ github.run_id }}-$${{ github.run_attempt }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install Playprobe and what the target needs
        run: |
          $install
      - name: Get the findings and the archive of the last run
        uses: actions/cache/restore@v4
        with:
          path: playprobe-out
          key: playprobe-out-$${{ env.RUN }}
          restore-keys: playprobe-out-
      - name: Get the baseline of the default branch
        if: env.IS_MAIN != 'true'
        uses: actions/cache/restore@v4
        with:
          path: $${{ runner.temp }}/playprobe-baseline
          key: playprobe-baseline-$${{ env.RUN }}
          restore-keys: playprobe-baseline-
      # Build or start your app here, if it needs that.
      - name: Play
        run: |
          baseline="$$RUNNER_TEMP/playprobe-baseline"
          if [ -d "$$baseline" ]; then set -- --baseline "$$baseline"; fi
          playprobe test --out playprobe-out "$$@"$secrets
      - name: Record the baseline
        id: baseline
        if: env.IS_MAIN == 'true'
        run: |
          cd playprobe-out
          for file in model.json baseline.json; do
            if grep -qsE '"complete": ?true' $$file; then
              install -D $$file "$$RUNNER_TEMP/playprobe-baseline/$$file"
              echo recorded=true >> "$$GITHUB_OUTPUT"
            fi
          done
      - uses: actions/cache/save@v4
        if: steps.baseline.outputs.recorded
        with:
          path: $${{ runner.temp }}/playprobe-baseline
          key: playprobe-baseline-$${{ env.RUN }}
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: playprobe-out
          key: playprobe-out-$${{ env.RUN }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: playprobe-out
          path: playprobe-out
