# Data set -> graph -> Laplacian or Haar basis.


rule build_graph:
    """Weights from the layout of the nodes, or from the training rows of each part."""
    input:
        inputs_of("graph"),
    output:
        cached("graph"),
    log:
        log_of("graph"),
    priority: priority_of("graph")
    group:
        group_of("graph")
    conda:
        ENVIRONMENT
    threads: threads_of("graph")
    resources:
        **resources_of("graph"),
    params:
        command=command_of("graph"),
    message:
        "graph {wildcards.experiment} {wildcards.label}"
    shell:
        "{params.command:q} 2> {log:q}"


rule build_laplacian:
    """One kind of Laplacian of each graph."""
    input:
        inputs_of("laplacian"),
    output:
        cached("laplacian"),
    log:
        log_of("laplacian"),
    priority: priority_of("laplacian")
    group:
        group_of("laplacian")
    conda:
        ENVIRONMENT
    threads: threads_of("laplacian")
    resources:
        **resources_of("laplacian"),
    params:
        command=command_of("laplacian"),
    message:
        "laplacian {wildcards.experiment} {wildcards.label}"
    shell:
        "{params.command:q} 2> {log:q}"


rule build_basis:
    """The Fiedler tree and the Haar basis of each graph."""
    input:
        inputs_of("basis"),
    output:
        cached("basis"),
    log:
        log_of("basis"),
    priority: priority_of("basis")
    group:
        group_of("basis")
    conda:
        ENVIRONMENT
    threads: threads_of("basis")
    resources:
        **resources_of("basis"),
    params:
        command=command_of("basis"),
    message:
        "basis {wildcards.experiment} {wildcards.label}"
    shell:
        "{params.command:q} 2> {log:q}"
