# Validation errors -> models.


rule train_models:
    """A model for each repeat."""
    input:
        inputs_of("train"),
    output:
        cached("train"),
    log:
        log_of("train"),
    priority: priority_of("train")
    group:
        group_of("train")
    conda:
        ENVIRONMENT
    threads: threads_of("train")
    resources:
        **resources_of("train"),
    params:
        command=command_of("train"),
    message:
        "train {wildcards.experiment} {wildcards.label}"
    shell:
        "{params.command:q} 2> {log:q}"
