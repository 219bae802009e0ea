# Validation scores -> models.


rule train_models:
    """A model for each repeat, with the parameters that its own or another search chose."""
    input:
        data=made_by(rules.make_dataset.output.data),
        split=made_by(rules.split_rows.output.split),
        graph=made_by(rules.build_graph.output.graph),
        laplacians=made_by(rules.build_laplacian.output.laplacian),
        basis=made_by(rules.build_basis.output.basis),
        searches=made_by(rules.search_grid.output.scores, "searches"),
        carried=made_by(rules.search_grid.output.scores, "carried"),
    output:
        models=f"{MODELS}/models.npz",
    log:
        f"{MODELS}/models.log",
    priority: job_priority
    group:
        job_group
    conda:
        ENVIRONMENT
    threads: job_threads
    resources:
        **RESOURCES,
    params:
        recipe=setting("recipe"),
        select=setting("select"),
        carry=setting("carry"),
        repeats=setting("repeats"),
        with_folds=setting("with_folds"),
        is_ours=setting("is_ours"),
        origin=origin,
    message:
        "train {wildcards.experiment} {wildcards.method}"
    script:
        "../scripts/train_models.py"
