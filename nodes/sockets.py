"""The pack's socket types, and the inputs that several nodes have."""

from comfy_api.latest import io

CATEGORY = "Mind-Brush"

StateType = io.Custom("MINDBRUSH_STATE")
ModelType = io.Custom("MINDBRUSH_LLM")


def state_input() -> io.Input:
    return StateType.Input("state", tooltip="The request and all that the earlier stages found.")


def state_output() -> io.Output:
    return StateType.Output(display_name="state", tooltip="The state, for the next stage.")


def model_override() -> io.Input:
    return ModelType.Input("llm", optional=True, tooltip="Another language model for this stage alone.")
