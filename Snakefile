# Reproduce GDLR and SDL: `snakemake --cores 8`.
#
# raw files -> data set -> split -> graph -> Laplacian or basis -> search -> models -> scores
#           -> summary -> tables, figures, claims and the page
#
# Each arrow is a rule in workflow/rules/, and each noun a file in results/cache/ whose name has
# an id: a hash of its settings, its inputs' ids and its code. docs/workflow.md has the rest.

import os
import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

ROOT = Path(workflow.basedir)
if (ROOT / "src" / "graphdl").is_dir():  # a checkout runs its own code, whatever is installed
    sys.path.insert(0, str(ROOT / "src"))
    search_path = filter(None, [sys.path[0], os.getenv("PYTHONPATH")])
    os.environ.update(PYTHONPATH=os.pathsep.join(search_path))

# A config that names a study of its own stands alone; any other is laid over the papers'.
if config.get("study", "papers") == "papers":

    configfile: str(ROOT / "config.yaml")


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/graphs.smk"
include: "workflow/rules/search.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/evaluate.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/public_files.smk"
include: "workflow/rules/targets.smk"


rule all:
    """Every experiment under `run`, the claims, the papers' figures and the report."""
    default_target: True
    input:
        default_files,


onstart:
    withdraw_stale_files()
    start_warm_process()


onerror:
    publish_all_but_the_failures()
