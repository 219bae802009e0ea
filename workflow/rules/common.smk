# The paths of the cache, and what a rule needs to know about its job.

import gc
import logging
from functools import cache

from snakemake.settings.enums import Quietness

from graphdl.cache.warm import start_server
from graphdl.errors import InputError
from graphdl.experiments.remembering import checked_config
from graphdl.machine import usable_cores, usable_memory_mb

gc.set_threshold(200_000)  # planning makes many objects that live to the end

# An `estimator` may be defined in a file beside the config, or in the working folder.
IMPORT_FROM = [str(Path(path).resolve().parent) for path in workflow.overwrite_configfiles or ()]
IMPORT_FROM += [os.getcwd(), *filter(None, os.getenv("GRAPHDL_IMPORT_FROM", "").split(os.pathsep))]
sys.path += IMPORT_FROM
try:
    CONFIG, EXPERIMENTS = checked_config(config, Path(".snakemake", "graphdl"))
except InputError as error:
    sys.exit(f"Error in the config: {error}")

# A path holds the ids of all that its file descends from.
RESULTS = Path(CONFIG.results).as_posix()
CACHE = f"{RESULTS}/cache"
DATA = f"{CACHE}/{{experiment}}/data-{{data_id}}"
SPLIT = f"{DATA}/split-{{split_id}}"
GRAPH = f"{SPLIT}/graph-{{graph_id}}"
METHOD = f"{SPLIT}/{{method}}"
MODELS = f"{METHOD}/train-{{train_id}}"
STUDIES = f"{CACHE}/@studies"
PART = f"{STUDIES}/{{study}}/{{part}}"  # an experiment, or the whole run


wildcard_constraints:
    **dict.fromkeys(["experiment", "method", "kind", "source", "study", "part"], r"\w[\w.-]*"),
    **{
        f"{stage}_id": "[0-9a-f]{12}"
        for stage in "download data split graph laplacian basis search train score bundle".split()
    },


ENVIRONMENT = str(ROOT / "workflow" / "envs" / "jobs.yaml")
os.environ.update(GRAPHDL_PINNED_VERSIONS=str(ROOT / "requirements.lock"))


def is_running():
    """Whether jobs are to be run, unlike with --dry-run, --dag or --summary."""
    return workflow.is_main_process and bool(workflow.execution_settings) and not workflow.dryrun


@cache
def fit_to_this_machine():
    """`--cores 8` on a smaller machine must neither fill its memory nor crowd its cores.

    The executor is known only once jobs are planned, so this waits for the first of them.
    """
    if getattr(workflow.executor_settings, "array_jobs", None):
        sys.exit(
            "Error: --slurm-array-jobs would give all jobs of a rule the first one's resources"
        )
    if not (is_running() and workflow.local_exec):
        return False
    for resource, limit in ("mem_mb", int(0.8 * usable_memory_mb())), (
        "real_cores",
        usable_cores(),
    ):
        if resource not in workflow.global_resources:
            workflow.register_resource(resource, limit)
    # A limit on submissions is for clusters. Here it would add a polling timer for each job.
    workflow.scheduling_settings.max_jobs_per_timespan = None
    return True


def start_warm_process():
    if fit_to_this_machine():
        start_server()
    if Quietness.RULES in (workflow.output_settings.quiet or ()):  # leave the progress lines
        logger.addFilter(lambda record: record.levelno > logging.INFO or hasattr(record, "total"))


@cache
def path_of(artifact, files="output", name=0):
    paths = getattr(getattr(rules, artifact.rule), files)
    return str(paths[name]).format(**artifact.wildcards)


def planned(wildcards):
    """The artifact that a job makes. STUDY holds all that the config asks for."""
    fit_to_this_machine()
    artifact = STUDY.artifacts.at(dict(wildcards.items()))
    if artifact is None:
        sys.exit(f"Error: the config and the code do not define {' '.join(wildcards)}")
    return artifact


def made_by(output, role=None):
    """The job's inputs that come from this output of another rule.

    Ids say what is up to date, so file times must not: a finished job's inputs are `ancient`.
    """

    def paths(wildcards):
        artifact = planned(wildcards)
        roles = [role] if role else artifact.inputs
        sources = [one for key in roles for one in artifact.inputs[key]]
        found = [
            str(output).format(**one.wildcards) for one in sources if one.rule == output.rule.name
        ]
        if Path(path_of(artifact)).exists():
            return [ancient(path) for path in found if Path(path).exists()]
        return found

    return paths


def setting(key):
    """One of the job's settings, from the config."""
    return lambda wildcards: (planned(wildcards).settings | planned(wildcards).places)[key]


def origin(wildcards):
    """What made the job's output. It is written beside it, as JSON."""
    artifact = planned(wildcards)
    note = {"rule": artifact.rule, "settings": artifact.settings, "code": artifact.code.hash}
    return {
        "note": note | {"versions": artifact.code.versions},
        "sources": artifact.code.checksums,
        "import_from": IMPORT_FROM,
    }


def job_threads(wildcards):
    wanted = planned(wildcards).cost.threads
    # Two jobs side by side get more out of the cores than one job that has them all.
    return min(wanted, max(1, usable_cores() // 2)) if fit_to_this_machine() else wanted


def job_group(wildcards):
    return planned(wildcards).cost.group


def job_priority(wildcards):
    return planned(wildcards).cost.priority


# Each retry doubles the memory and the time.
RESOURCES = {
    "mem_mb": lambda wildcards, attempt: planned(wildcards).cost.mem_mb << attempt - 1,
    "runtime": lambda wildcards, attempt: planned(wildcards).cost.minutes << attempt - 1,
    "real_cores": lambda wildcards, threads: threads,
}
