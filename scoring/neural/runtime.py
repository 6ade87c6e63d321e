"""Where models come from, where they run, and where their verdicts are kept."""


class Runtime:
    pass
