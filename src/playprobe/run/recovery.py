"""What can be saved of a run that was killed: its trace has each fault as it was first met."""

from contextlib import suppress

from pydantic import ValidationError

from playprobe.core.errors import InputError
from playprobe.core.event import NS_PER_SECOND, Topic
from playprobe.core.incident import Fault, finding_id
from playprobe.core.options import explain
from playprobe.findings.finding import Finding
from playprobe.formats.trace import read_about, read_trace
from playprobe.run.folder import FINDING_ID, Folder
from playprobe.run.result import Result
from playprobe.session.measures import Cost, Ended


def recover(folder: Folder, why: str = "The run was killed.") -> Result:
    about = read_about(folder.trace)
    if "target" not in about:
        raise InputError(
            f"{folder.trace} is not of a played test. Judge it with `playprobe check`."
        )
    try:
        result = Result.model_validate(about | {"format": int(about["format"])})
        _fill_in(result, folder)
    except ValidationError as error:
        raise InputError(f"{folder.trace}: {explain(error)} Run the test again.") from error
    result.findings.sort(key=lambda finding: finding.severity)
    result.ended = Ended.INTERRUPTED
    result.doubts.append(f"{why} This is what its trace holds.")
    return result


def _fill_in(result: Result, folder: Folder) -> None:
    result.cost = cost = Cost()
    first, drafts = None, dict[str, Finding]()
    for time_ns, topic, data in read_trace(folder.trace, [Topic.AGENT, Topic.FAULT]):
        cost.world_seconds = round(time_ns / NS_PER_SECOND, 6)
        if topic == Topic.AGENT:
            first = first or data["id"]
            cost.steps += data["id"] == first and data["action"] is not None
            cost.interactions += len(data["used"])
        elif data["draft"]:
            draft = Finding.model_validate(data["draft"])
            if not FINDING_ID.fullmatch(draft.id):  # It names a file.
                draft.id = finding_id(Fault(draft.check.kind, draft.check.key, ""))
            drafts.setdefault(draft.id, draft)
    result.findings = [_settled(each, folder).write(folder.findings) for each in drafts.values()]


def _settled(draft: Finding, folder: Folder) -> Finding:
    """It may have been shrunk already, unless its file is cut short or of an earlier run."""
    with suppress(InputError):
        stored = Finding.read(folder.findings / f"{draft.id}.json")
        if (stored.id, stored.target, stored.options) == (draft.id, draft.target, draft.options):
            return stored
    return draft
