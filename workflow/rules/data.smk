# Raw file -> data set -> splits.


rule download_files:
    """Fetch a published data set. The files stay in results/raw."""
    output:
        temp(cached("download")),
    log:
        log_of("download"),
    priority: 1000
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **resources_of("download"),
    params:
        command=command_of("download"),
    message:
        "download {wildcards.experiment}"
    shell:
        "{params.command:q} 2> {log:q}"


rule make_dataset:
    """Read or generate a data set."""
    input:
        inputs_of("data"),
    output:
        cached("data"),
    log:
        log_of("data"),
    priority: priority_of("data")
    group:
        group_of("data")
    conda:
        ENVIRONMENT
    threads: threads_of("data")
    resources:
        **resources_of("data"),
    params:
        command=command_of("data"),
    message:
        "data {wildcards.experiment} {wildcards.label}"
    shell:
        "{params.command:q} 2> {log:q}"


rule split_rows:
    """Choose the training, validation and test rows of each repeat."""
    input:
        inputs_of("split"),
    output:
        cached("split"),
    log:
        log_of("split"),
    priority: priority_of("split")
    group:
        group_of("split")
    conda:
        ENVIRONMENT
    threads: threads_of("split")
    resources:
        **resources_of("split"),
    params:
        command=command_of("split"),
    message:
        "split {wildcards.experiment} {wildcards.label}"
    shell:
        "{params.command:q} 2> {log:q}"
