# Which public files this run makes, whether they are up to date, and what is said at the end.

import atexit
import json
import subprocess
import tempfile
import time

from graphdl.cache.job import failure_in
from graphdl.cache.publishing import CLOSING_TEXT, PublicFolder, read_text
from graphdl.data.availability import why_unavailable
from graphdl.experiments.study import Study

STARTED = time.time()
AFTER_FAILURE = "GRAPHDL_AFTER_FAILURE" in os.environ
RUN, EXTENDED = "@run", "@extended"  # the parts that are no experiment


def bundle_of(artifact):
    return path_of(artifact, name="bundle")


def failure_of(artifact):
    """Why an artifact is missing, when the other methods are published after a failure."""
    if not AFTER_FAILURE or Path(path_of(artifact)).exists():
        return None
    causes = (failure_in(path_of(one, "log")) for one in artifact.ancestors())
    return next(filter(None, causes), "it did not finish")


@cache
def why_no_download(source):
    return why_unavailable(source, Path(RESULTS, "raw"))


@cache
def why_not_run(name):
    """Looks for a data set only if a job needs it and has not read it yet."""
    if name in MISTAKES:
        sys.exit(MISTAKES[name])
    if not PUBLICATIONS[name]:
        return "none of its methods finished"
    summary = next(iter(PUBLICATIONS[name]))
    if workflow.is_main_process and not Path(path_of(summary)).exists():
        for artifact in summary.ancestors():
            if artifact.inputs.get("download") and not Path(path_of(artifact)).exists():
                return why_no_download(artifact.inputs["download"][0].wildcards["source"])
    return None


def experiments_of(part):
    listed = {RUN: CONFIG.run, EXTENDED: CONFIG.extended}.get(part, [part])
    return [name for name in dict.fromkeys(listed) if name in EXPERIMENTS]


def not_run(part):
    return {name: reason for name in experiments_of(part) if (reason := why_not_run(name))}


@cache
def publication(part):
    """The bundles of an experiment or of an overview, each with its public names."""
    if part in EXPERIMENTS:
        return PUBLICATIONS[part]
    names = [name for name in experiments_of(part) if not why_not_run(name)]
    summaries = {name: next(iter(PUBLICATIONS[name])) for name in names}
    return STUDY.overview(summaries, not_run(part), extended=part == EXTENDED)


STUDY = Study(CONFIG, EXPERIMENTS, ROOT, path_of, failure_of)
PUBLICATIONS, MISTAKES = {}, {}
for name in EXPERIMENTS:
    try:
        PUBLICATIONS[name] = STUDY.experiment(name)
    except InputError as error:  # it matters only if this experiment is asked for
        PUBLICATIONS[name], MISTAKES[name] = {}, f"Error in the config: {error}"
PUBLIC = PublicFolder(RESULTS, STUDIES, CONFIG.study)
ASKED = {}  # the parts that the targets need
FAILED = []  # logs


def public_files(part):
    if part == EXTENDED:  # its data is looked for only when it is asked for
        return [f"{RESULTS}/extended.html"]
    return [f"{RESULTS}/{name}" for names in publication(part).values() for name in names]


def for_snakemakes_report(path):
    folder = Path(path).parent.name
    is_shown = folder == "tables" or path.endswith((".png", ".html", "claims.csv"))
    return report(path, category=folder) if is_shown else path


def is_current(part):
    return all(PUBLIC.shows(bundle_of(one), names) for one, names in publication(part).items())


@cache
def needs_publishing(part):
    """The files' content decides, since a bundle that is asked for may be older than they are."""
    if part in EXPERIMENTS and (reason := why_not_run(part)):
        sys.exit(f"Error: {part} cannot be run: {reason}")
    ASKED[part] = True
    if is_current(part):
        return False
    try:
        PUBLIC.mark_outdated([name for names in publication(part).values() for name in names])
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
    return True


def sources_of(part):
    """What publishing reads. These are the bundles, and the script that copies from them."""

    def paths(wildcards):
        mark = str if needs_publishing(part) else ancient
        bundles = [mark(bundle_of(artifact)) for artifact in publication(part)]
        return {"bundles": bundles, "script": mark(str(ROOT / "workflow/scripts/publish.py"))}

    return paths


def everything_in(part):
    """The input of a target: its page, and the experiments that can be run."""
    return lambda wildcards: [
        path
        for one in (*experiments_of(part), part)
        if one == part or not why_not_run(one)
        for path in public_files(one)
    ]


def default_files(wildcards):
    if AFTER_FAILURE:
        asked = os.getenv("GRAPHDL_AFTER_FAILURE").split()
        return [path for part in asked for path in public_files(part)]
    return everything_in(RUN)(wildcards)


def comparable(wildcards):
    """This run's experiments, and the extended ones whose tables are up to date."""
    extended = [
        name for name in experiments_of(EXTENDED) if PUBLICATIONS[name] and is_current(name)
    ]
    return [*(name for name in experiments_of(RUN) if not why_not_run(name)), *extended]


def withdraw_stale_files():
    """Done before any job starts, so that a run that fails leaves no old result on show."""
    has_extended = Path(public_files(EXTENDED)[0]).exists()
    parts = [*EXPERIMENTS, RUN, *[EXTENDED] * has_extended]
    if not AFTER_FAILURE:
        PUBLIC.withdraw_all_but([bundle_of(one) for part in parts for one in publication(part)])
        for leftover in Path(CACHE).rglob(".partial-*"):  # of jobs that were killed
            leftover.unlink(missing_ok=True)


def failed_logs():
    artifacts = {one for part in ASKED for last in publication(part) for one in last.ancestors()}
    logs = sorted(Path(path_of(artifact, "log")) for artifact in artifacts)
    return [log for log in logs if failure_in(log) and log.stat().st_mtime >= STARTED]


def publish_all_but_the_failures():
    """Snakemake gives up on a summary if one method fails, so ask it for one of the others."""
    if AFTER_FAILURE or not (logs := failed_logs()):
        return
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(config, file, default=str)
        file.flush()
        place = ["--snakefile", ROOT / "Snakefile", "--workflow-profile", ROOT / "profiles/default"]
        options = ["--cores", "1", "--nolock", "--quiet", "all", "--configfile", file.name]
        asked = {
            "GRAPHDL_AFTER_FAILURE": " ".join(ASKED),
            "GRAPHDL_IMPORT_FROM": os.pathsep.join(IMPORT_FROM),
        }
        subprocess.run(
            [sys.executable, "-P", "-m", "snakemake", *place, *options], env=os.environ | asked
        )
    FAILED.extend(logs)
    ASKED.clear()  # that run has printed the tables


@atexit.register
def say_what_was_made():
    """The main tables, where the files are, and last what was not run. Also with nothing to do."""
    if not is_running():
        return
    current = [part for part in ASKED if is_current(part)]
    bundles = [bundle_of(artifact) for part in current for artifact in publication(part)]
    blocks = [text for bundle in bundles if (text := read_text(bundle, CLOSING_TEXT))]
    if blocks:
        blocks.append(f"Tables: {RESULTS}/tables/    Models: {RESULTS}/models/")
    for part in filter(lambda part: part in (RUN, EXTENDED), ASKED):
        blocks += [f"Report: {public_files(part)[-1]}"] * (part in current)
        blocks += [f"NOT RUN: {name}. {reason}" for name, reason in not_run(part).items()]
    blocks += [f"FAILED: see {log}" for log in FAILED]
    print(*blocks, sep="\n\n", end="\n" * bool(blocks))
    gc.freeze()


def reference_folder(wildcards):
    """An installed graphdl compares with the reference that it carries."""
    return CONFIG.reference if Path(CONFIG.reference).exists() else str(ROOT / CONFIG.reference)


def rule_name(part):
    """An experiment is a target under its own name, unless a rule has that name."""
    taken = {"all", "extended", "verify", "reference", *(rule.name for rule in workflow.rules)}
    return part if part in EXPERIMENTS and part not in taken else f"publish_{part.lstrip('@')}"
