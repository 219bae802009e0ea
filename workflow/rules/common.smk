# Joins the plan in graphdl.study to Snakemake's directives.

import atexit
import gc
import json
import logging
import uuid
from functools import cache

from snakemake.settings.enums import Quietness

from graphdl.errors import InputError
from graphdl.study.machine import local_cores, local_memory_mb
from graphdl.study.pipeline import Pipeline
from graphdl.study.warm import start_server

# Planning makes many objects that live to the end; collecting them took a quarter of start-up.
gc.set_threshold(200_000)
atexit.register(gc.freeze)

try:
    PIPELINE = Pipeline(config, ROOT)
except InputError as error:
    sys.exit(f"Error in the config: {error}")

RESULTS = PIPELINE.results
ENVIRONMENT = str(ROOT / "environment.yml")
IS_LOCAL = workflow.is_main_process and workflow.resource_settings.nodes is None

if IS_LOCAL:
    # `--cores 8` on a smaller machine must neither fill its memory nor crowd its cores.
    for resource, limit in {"mem_mb": local_memory_mb(), "real_cores": local_cores()}.items():
        if resource not in workflow.global_resources:
            workflow.register_resource(resource, limit)


wildcard_constraints:
    experiment=r"[^/]+",
    label=r"[^/]+",
    hash=r"[0-9a-f]{16}",


def cached(stage):
    return f"{RESULTS}/cache/{stage}/{{experiment}}/{{label}}-{{hash}}.npz"


def log_of(stage):
    return f"{RESULTS}/logs/{stage}/{{experiment}}/{{label}}-{{hash}}.log"


def job_of(stage, wildcards):
    if stage == "summary":
        known = wildcards.experiment in PIPELINE.studies
        job = PIPELINE.summary(wildcards.experiment) if known else None
    elif stage in ("claims", "paper", "page"):
        job = PIPELINE.overview(stage)
    elif stage == "extended":
        job = PIPELINE.overview("page", extended=True)
    else:
        job = PIPELINE.job_at(cached(stage).format(**wildcards))
    if job is None:
        sys.exit(f"Error: the config and the code define no {stage} of {' '.join(wildcards)}")
    return job


@cache
def newer_file():
    """An input that is newer than any output, which makes Snakemake run a job again."""
    path = Path(".snakemake", "graphdl-outdated")
    path.parent.mkdir(exist_ok=True)
    path.write_text(uuid.uuid4().hex)
    return str(path)


def inputs_of(stage):
    """Hashes say what is current, so no file's time may: a finished job's inputs are ancient.

    An unfinished job's are not, or Snakemake would pass it over when a job before it reruns.
    """

    def inputs(wildcards):
        job = job_of(stage, wildcards)
        paths = list(job.inputs.values())
        if PIPELINE.is_current(job) if job.publishes else Path(job.path).exists():
            return [] if stage == "data" else [ancient(path) for path in paths]  # no download
        return [*paths, newer_file()] if job.publishes else paths

    return inputs


def command_of(stage):
    def command(wildcards):
        job = job_of(stage, wildcards)
        python = [sys.executable, "-P", "-m", "graphdl.study.warm"]
        return [*python, str(PIPELINE.plan.script(job.stage)), job.order]

    return command


def threads_of(stage):
    def threads(wildcards):
        wanted = job_of(stage, wildcards).cost.threads
        return min(wanted, local_cores()) if IS_LOCAL else wanted

    return threads


def resources_of(stage):
    """Each retry doubles the memory and the time."""
    return {
        "mem_mb": lambda wildcards, attempt: job_of(stage, wildcards).cost.mem_mb << attempt - 1,
        "runtime": lambda wildcards, attempt: job_of(stage, wildcards).cost.minutes << attempt - 1,
        "real_cores": lambda wildcards, threads: threads,
    }


def group_of(stage):
    """On a cluster, tiny jobs that feed each other are submitted as one."""

    def group(wildcards):
        job = job_of(stage, wildcards)
        fits = stage in ("train", "evaluate")
        if not job.cost.tiny or stage == "search":
            return None
        return f"{job.experiment}-{job.label if fits else 'inputs'}"

    return group


def priority_of(stage):
    """Small experiments go first."""
    return lambda wildcards: PIPELINE.priority(job_of(stage, wildcards).experiment)


def receipts(names, overviews=()):
    """What a target asks for. Its tables are printed last, even if there was nothing to do."""
    if not workflow.dryrun:
        announce(tuple(names), tuple(job.path for job in overviews))
    jobs = [*(PIPELINE.summary(name) for name in PIPELINE.available(names)), *overviews]
    return [job.path for job in jobs]


@cache
def announce(names, overview_paths):
    overviews = [PIPELINE.plan.jobs[path] for path in overview_paths]
    atexit.register(lambda: print(f"\n{PIPELINE.closing_text(names, overviews)}"))


def whole_run(wildcards):
    return receipts(PIPELINE.selected, PIPELINE.overviews())


def extended_run(wildcards):
    return receipts(PIPELINE.extended, [PIPELINE.overview("page", extended=True)])


def one_experiment(name):
    def inputs(wildcards):
        if reason := PIPELINE.why_not_run(name):
            sys.exit(f"Error: {name} cannot be run: {reason}")
        return receipts([name])

    return inputs


def run_to_compare(wildcards):
    return [
        *(PIPELINE.summary(name).path for name in PIPELINE.available(PIPELINE.selected)),
        *(job.path for job in PIPELINE.overviews()),
    ]


def reference_command(checks):
    def command(wildcards):
        reference = Path(PIPELINE.config.reference)
        order = {
            "results": RESULTS,
            # An installed graphdl compares with the reference that it carries.
            "reference": str(ROOT / reference if checks and not reference.exists() else reference),
            "experiments": PIPELINE.comparable(),
        }
        if checks:
            order["tolerances"] = PIPELINE.config.verify.model_dump()
        return [sys.executable, str(PIPELINE.plan.script("reference")), json.dumps(order)]

    return command


def trim_overheads():
    """Spare a local run imports and polling, and with `--quiet rules` all but its progress."""
    if IS_LOCAL:
        start_server()
        # Each finished job adds a timer that polls for ever: a fifth of a core after 150 jobs.
        workflow.scheduler.job_rate_limiter = None
    if Quietness.RULES in (workflow.output_settings.quiet or ()):
        logger.addFilter(lambda record: record.levelno > logging.INFO or hasattr(record, "total"))


def experiments_in_run():
    return {job.wildcards.get("experiment") for job in workflow.dag.jobs}


def name_failed_logs():
    logs = [log for job in workflow.scheduler.failed for log in job.log]
    atexit.register(lambda: print(*(f"\nFAILED: see {log}" for log in sorted(logs)), sep=""))
