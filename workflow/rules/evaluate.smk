# Models -> scores.


rule score_models:
    """Test errors at each level of sparsity, noise and missing nodes."""
    input:
        inputs_of("evaluate"),
    output:
        cached("evaluate"),
    log:
        log_of("evaluate"),
    priority: priority_of("evaluate")
    group:
        group_of("evaluate")
    conda:
        ENVIRONMENT
    threads: threads_of("evaluate")
    resources:
        **resources_of("evaluate"),
    params:
        command=command_of("evaluate"),
    message:
        "evaluate {wildcards.experiment} {wildcards.label}"
    shell:
        "{params.command:q} 2> {log:q}"
