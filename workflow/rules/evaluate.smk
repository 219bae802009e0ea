# Models -> test scores.


rule score_models:
    """The scores of one or more tasks, at each level of sparsity, noise or missing nodes."""
    input:
        data=made_by(rules.make_dataset.output.data),
        split=made_by(rules.split_rows.output.split),
        models=made_by(rules.train_models.output.models),
    output:
        scores=f"{MODELS}/scores-{{score_id}}.npz",
    log:
        f"{MODELS}/scores-{{score_id}}.log",
    priority: job_priority
    group:
        job_group
    conda:
        ENVIRONMENT
    threads: job_threads
    resources:
        **RESOURCES,
    params:
        scoring=setting("scoring"),
        origin=origin,
    message:
        "evaluate {wildcards.experiment} {wildcards.method}"
    script:
        "../scripts/score_models.py"
