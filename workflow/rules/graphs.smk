# Split -> graph -> Laplacian or Haar basis.


rule build_graph:
    """Weights from the layout of the nodes, or from the training rows of each part."""
    input:
        data=made_by(rules.make_dataset.output.data),
        split=made_by(rules.split_rows.output.split),
    output:
        graph=f"{GRAPH}/graph.npz",
    log:
        f"{GRAPH}/graph.log",
    priority: job_priority
    group:
        job_group
    conda:
        ENVIRONMENT
    threads: job_threads
    resources:
        **RESOURCES,
    params:
        graph=setting("graph"),
        scaling=setting("scaling"),
        origin=origin,
    message:
        "graph {wildcards.experiment}"
    script:
        "../scripts/build_graph.py"


rule build_laplacian:
    """One kind of Laplacian of each graph."""
    input:
        graph=made_by(rules.build_graph.output.graph),
    output:
        laplacian=f"{GRAPH}/laplacian-{{kind}}-{{laplacian_id}}.npz",
    log:
        f"{GRAPH}/laplacian-{{kind}}-{{laplacian_id}}.log",
    priority: job_priority
    group:
        job_group
    conda:
        ENVIRONMENT
    threads: job_threads
    resources:
        **RESOURCES,
    params:
        kind="{kind}",
        origin=origin,
    message:
        "laplacian {wildcards.experiment} {wildcards.kind}"
    script:
        "../scripts/build_laplacian.py"


rule build_basis:
    """The Fiedler tree and the Haar basis of each graph."""
    input:
        graph=made_by(rules.build_graph.output.graph),
    output:
        basis=f"{GRAPH}/basis-{{basis_id}}.npz",
    log:
        f"{GRAPH}/basis-{{basis_id}}.log",
    priority: job_priority
    group:
        job_group
    conda:
        ENVIRONMENT
    threads: job_threads
    resources:
        **RESOURCES,
    params:
        origin=origin,
    message:
        "basis {wildcards.experiment}"
    script:
        "../scripts/build_basis.py"
