"""One line for each statistical term that a page uses."""

GLOSSARY = {
    "rank": (
        "Rank range",
        "From 1 plus the systems that are significantly better, to the number of ranked systems"
        " less those that are significantly worse.",
    ),
    "cluster": (
        "Cluster",
        "The systems between two lines. Each is significantly better than all in the clusters"
        " below.",
    ),
    "interval": (
        "95% interval",
        "Where the score would probably fall on another test set of the same kind and size.",
    ),
    "power": ("Power", "The chance that a real difference of a given size is found significant."),
    "signature": (
        "Signature",
        "All that affects a score. Two scores compare only if their signatures agree.",
    ),
    "bootstrap": (
        "Paired bootstrap",
        "Draws many test sets from this one, the same for both systems, to see how much their"
        " difference varies.",
    ),
    "jackknife": (
        "Jackknife",
        "Leaves out one document at a time, to see how much the difference varies. With fewer than"
        " 50 documents, Student's t on it takes the bootstrap's place.",
    ),
    "p": (
        "p",
        "How often chance alone would give a difference this large if the systems were equally"
        " good.",
    ),
    "alpha": ("Level (α)", "A difference is called significant if its p is below this."),
    "correction": ("Correction", "Raises each p to allow for how many pairs were tested."),
    "effect": (
        "Effect size",
        "Cohen's d: the mean difference on a segment over its spread. 0.2 is small, 0.5 medium, 0.8"
        " large.",
    ),
    "fold": ("Fold", "One of the parts into which cross-validation cuts the data."),
    "paired-t": (
        "Paired t test",
        "Asks whether the mean of the paired differences is far from zero, given their spread.",
    ),
    "randomization": (
        "Approximate randomization",
        "Swaps the two systems' outputs at random, to see how large a difference chance makes.",
    ),
    "wilcoxon": (
        "Wilcoxon signed-rank test",
        "Ranks the paired differences by size, and asks whether the large ones favour one system.",
    ),
    "sign": ("Sign test", "Asks whether one system wins more often than a coin would."),
    "mcnemar": ("McNemar's test", "The sign test on the items that just one system gets right."),
    "student-t": ("Student's t test", "Compares two unpaired means, assuming equal spreads."),
    "welch-t": ("Welch's t test", "Compares two unpaired means, whatever their spreads."),
    "mann-whitney": (
        "Mann-Whitney U test",
        "Asks whether one system's scores tend to be the higher ones, without pairing them.",
    ),
    "f": ("F test", "Asks whether the two systems' scores differ in spread."),
    "overall": (
        "Means",
        "The geometric and harmonic means punish one weak task more than the arithmetic mean does.",
    ),
    "z": (
        "z score",
        "A rating less its annotator's mean, over their spread. It evens out strict and lenient"
        " annotators.",
    ),
    "agreement": (
        "Krippendorff's α",
        "1 if annotators always agree, 0 if they agree no more than by chance.",
    ),
    "pearson": (
        "Pearson",
        "How close metric and human scores lie to a straight line, from −1 to 1.",
    ),
    "spearman": ("Spearman", "The same for their ranks."),
    "kendall": (
        "Kendall",
        "Pairs ordered alike less pairs ordered differently, as a share (tau-b).",
    ),
    "pairwise_accuracy": (
        "Pairwise accuracy",
        "The share of pairs of systems that the metric orders as people do.",
    ),
    "soft_pairwise_accuracy": (
        "Soft pairwise accuracy",
        "The same, with credit for being as sure or unsure of a pair as people are.",
    ),
    "williams": (
        "Williams's test",
        "Asks whether one metric correlates better with people than another, on the same systems.",
    ),
}
