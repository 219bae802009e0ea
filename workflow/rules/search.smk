# Laplacian or basis -> validation scores of a grid of parameters.


rule search_grid:
    """A method's whole grid, or one point of a costly one."""
    input:
        data=made_by(rules.make_dataset.output.data),
        split=made_by(rules.split_rows.output.split),
        graph=made_by(rules.build_graph.output.graph),
        laplacians=made_by(rules.build_laplacian.output.laplacian),
        basis=made_by(rules.build_basis.output.basis),
        carried=lambda wildcards: made_by(rules.search_grid.output.scores)(wildcards),
    output:
        scores=f"{METHOD}/search-{{search_id}}.npz",
    log:
        f"{METHOD}/search-{{search_id}}.log",
    priority: job_priority
    conda:
        ENVIRONMENT
    threads: job_threads
    resources:
        **RESOURCES,
    params:
        recipe=setting("recipe"),
        search=setting("search"),
        carry=setting("carry"),
        origin=origin,
    message:
        "search {wildcards.experiment} {wildcards.method}"
    script:
        "../scripts/search_grid.py"
