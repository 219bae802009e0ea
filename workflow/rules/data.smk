# Raw files -> data set -> split.


rule download_files:
    """Fetch a published data set. The files stay in results/raw."""
    output:
        listing=temp(f"{CACHE}/@downloads/{{source}}-{{download_id}}.npz"),
    log:
        f"{CACHE}/@downloads/{{source}}-{{download_id}}.log",
    priority: job_priority
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **RESOURCES,
    params:
        source="{source}",
        folder=setting("folder"),
        origin=origin,
    message:
        "download {wildcards.source}"
    script:
        "../scripts/download_files.py"


rule make_dataset:
    """Read or generate a data set. Files count by their checksums, and not by their times."""
    input:
        download=made_by(rules.download_files.output.listing),
    output:
        data=f"{DATA}/data.npz",
    log:
        f"{DATA}/data.log",
    priority: job_priority
    group:
        job_group
    conda:
        ENVIRONMENT
    threads: job_threads
    resources:
        **RESOURCES,
    params:
        data=setting("data"),
        folder=setting("folder"),
        checksums=setting("checksums"),
        generate=setting("generate"),
        origin=origin,
    message:
        "data {wildcards.experiment}"
    script:
        "../scripts/make_dataset.py"


rule split_rows:
    """Choose the training, validation and test rows of each repeat."""
    input:
        data=made_by(rules.make_dataset.output.data),
    output:
        split=f"{SPLIT}/split.npz",
    log:
        f"{SPLIT}/split.log",
    priority: job_priority
    group:
        job_group
    conda:
        ENVIRONMENT
    threads: job_threads
    resources:
        **RESOURCES,
    params:
        split=setting("split"),
        seed=setting("seed"),
        refit=setting("refit"),
        origin=origin,
    message:
        "split {wildcards.experiment}"
    script:
        "../scripts/split_rows.py"
