"""The nodes of the thinking stages."""

import datetime
import functools
from typing import Any, get_args

import torch
from comfy_api.latest import io

from ..mindbrush import summary
from ..mindbrush.llm import PROVIDER_NAMES
from ..mindbrush.pictures import contact_sheet
from ..mindbrush.settings import Settings, split_names
from ..mindbrush.sources import SOURCES, library_index
from ..mindbrush.stages.intent import intent
from ..mindbrush.stages.reason import reason
from ..mindbrush.stages.review import review
from ..mindbrush.stages.search import search
from ..mindbrush.state import (
    Choices,
    ModelChoice,
    ReviewOptions,
    Role,
    SearchOptions,
    State,
    Switch,
    Target,
    UserPicture,
    When,
    checked_text,
)
from .host import Runs, run_stage
from .images import to_pictures, to_tensor
from .panels import stage_panel
from .sockets import CATEGORY, ModelType, model_override, state_input, state_output

_SOCKETS = (1, 2, 3)


class LanguageModel(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="MindBrushLanguageModel",
            display_name="Language Model",
            category=CATEGORY,
            description="Chooses the model that thinks. Keys and addresses stay in your settings, never in a workflow.",
            inputs=[
                io.Combo.Input(
                    "provider",
                    options=list(PROVIDER_NAMES),
                    tooltip="default: whatever you set up. On a new install, the embedded model, which needs no key.",
                ),
                io.String.Input("model", default="", tooltip="Any model of that provider. Empty: its default."),
            ],
            outputs=[ModelType.Output(display_name="llm", tooltip="For Intent Analyzer, or any later stage.")],
        )

    @classmethod
    def execute(cls, provider: str, model: str) -> io.NodeOutput:
        return io.NodeOutput(ModelChoice(provider=provider, model=model))


class IntentAnalyzer(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        switches = list(get_args(Switch))
        return io.Schema(
            node_id="MindBrushIntentAnalyzer",
            display_name="Intent Analyzer",
            category=CATEGORY,
            description="Reads your request and lists what must be looked up or worked out before drawing.",
            inputs=[
                io.String.Input(
                    "prompt", multiline=True, dynamic_prompts=False, tooltip="Your request, in any language."
                ),
                io.Combo.Input("search", options=switches, tooltip="auto: when needed. on: always. off: never."),
                io.Combo.Input("reasoning", options=switches, tooltip="auto: when needed. on: always. off: never."),
                ModelType.Input(
                    "llm", optional=True, tooltip="The language model for every stage. None: your default."
                ),
                *(
                    io.Image.Input(f"image_{n}", optional=True, tooltip="A picture to edit, draw from or ask about.")
                    for n in _SOCKETS
                ),
                *(
                    io.Combo.Input(
                        f"role_{n}",
                        options=["auto", *get_args(Role)],
                        optional=True,
                        tooltip=f"What image_{n} is for. canvas: edit it. reference: draw its subject. "
                        "question: only think about it.",
                    )
                    for n in _SOCKETS
                ),
            ],
            outputs=[state_output()],
        )

    @classmethod
    def fingerprint_inputs(cls, **_: Any) -> str:
        return f"{datetime.date.today()} {Settings.load().digest()}"

    @classmethod
    async def execute(cls, **inputs: Any) -> io.NodeOutput:
        before = new_state(**inputs)
        state = await run_stage("intent", intent, before)
        return io.NodeOutput(state, ui=stage_panel(summary.intent_text(state), before, state))


def new_state(prompt: str, search: Switch, reasoning: Switch, llm: ModelChoice | None = None, **sockets: Any) -> State:
    pictures = [
        UserPicture(picture=picture, role=None if (role := sockets.get(f"role_{n}")) == "auto" else role)
        for n in _SOCKETS
        for picture in to_pictures(sockets.get(f"image_{n}"))
    ]
    return State.start(prompt, pictures, Choices(llm=llm or ModelChoice(), search=search, reasoning=reasoning))


class CognitionSearch(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        usual = SearchOptions()
        return io.Schema(
            node_id="MindBrushCognitionSearch",
            display_name="Cognition Search",
            category=CATEGORY,
            description="Looks up facts and reference pictures, and keeps the source of each.",
            inputs=[
                state_input(),
                io.String.Input(
                    "sources",
                    default="",
                    tooltip=f"A comma list of {', '.join(SOURCES)}. Empty: those of your settings.",
                ),
                io.Int.Input("pages", default=usual.pages, min=1, max=10, tooltip="Pages read for each query."),
                io.Int.Input(
                    "words", default=usual.words, min=100, max=20_000, step=100, tooltip="Words kept of a page."
                ),
                io.Int.Input(
                    "pictures", default=usual.pictures, min=0, max=12, tooltip="Pictures kept for each subject."
                ),
                model_override(),
                io.Int.Input(
                    "refresh",
                    default=0,
                    min=0,
                    max=2**31,
                    optional=True,
                    tooltip="Raise it for fresh research, past everything cached.",
                ),
            ],
            outputs=[state_output()],
        )

    @classmethod
    def fingerprint_inputs(cls, **_: Any) -> str:
        return f"{library_index.revision(Settings.load().library)} {Runs.incomplete['search']}"

    @classmethod
    async def execute(cls, state: State, sources: str, llm: ModelChoice | None = None, **options: int) -> io.NodeOutput:
        before = state.choose(search_options=SearchOptions(sources=split_names(sources), llm=llm, **options))
        state = await run_stage("search", search, before, llm)
        idle = "Switched off." if state.choices.search == "off" else "Not needed."
        text = idle if state is before else summary.search_text(state) or "Nothing found."
        return io.NodeOutput(state, ui=stage_panel(text, before, state))


class KnowledgeReasoner(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="MindBrushKnowledgeReasoner",
            display_name="Knowledge Reasoner",
            category=CATEGORY,
            description="Works out step by step what the request only implies, and ends in explicit conclusions.",
            inputs=[
                state_input(),
                io.Combo.Input(
                    "when",
                    options=list(get_args(When)),
                    tooltip="before search: only what a search depends on. after search: everything that is left.",
                ),
                model_override(),
                io.Boolean.Input(
                    "exact", default=True, optional=True, tooltip="Compute sums, and draw exact sketches."
                ),
            ],
            outputs=[state_output()],
        )

    @classmethod
    async def execute(
        cls, state: State, when: When, llm: ModelChoice | None = None, exact: bool = True
    ) -> io.NodeOutput:
        after = await run_stage("reason", functools.partial(reason, when=when, exact=exact), state, llm)
        idle = "Switched off." if state.choices.reasoning == "off" else "Not needed."
        text = idle if after is state else summary.reasoning_text(after) or "No conclusion."
        return io.NodeOutput(after, ui=stage_panel(text, state, after))


class ConceptReview(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="MindBrushConceptReview",
            display_name="Concept Review",
            category=CATEGORY,
            description="Drops the noise, chooses the reference pictures and writes the master prompt.",
            inputs=[
                state_input(),
                io.Combo.Input(
                    "target",
                    options=list(get_args(Target)),
                    tooltip='The image model. qwen: up to 3 pictures, called "Picture 1". qwen-2.1: up to 10, called '
                    "<image1>. text-only: subjects are described in words.",
                ),
                io.String.Input(
                    "style",
                    multiline=True,
                    dynamic_prompts=False,
                    default="",
                    placeholder="style: added word for word, such as LoRA triggers",
                    tooltip="Added to the end of the master prompt, word for word.",
                ),
                io.String.Input(
                    "override",
                    multiline=True,
                    dynamic_prompts=False,
                    default="",
                    placeholder="override: your own master prompt",
                    tooltip="If not empty, this is the master prompt. The references stay.",
                ),
                model_override(),
                io.String.Input(
                    "pinned", default="", optional=True, tooltip="Ids of found pictures that must be used."
                ),
                io.String.Input(
                    "rejected", default="", optional=True, tooltip="Ids of found pictures that must not be."
                ),
                io.String.Input("struck", default="", optional=True, tooltip="Keys of facts to leave out."),
                io.String.Input(
                    "choices_for",
                    default="",
                    optional=True,
                    tooltip="The key of the request that the override and these lists were made for. Empty: any.",
                ),
            ],
            outputs=review_outputs(),
        )

    @classmethod
    async def execute(cls, state: State, llm: ModelChoice | None = None, **options: Any) -> io.NodeOutput:
        after = await run_stage("review", review, with_review_options(state, llm=llm, **options), llm, release=True)
        return io.NodeOutput(*review_values(after), ui=stage_panel(summary.brief_text(after), state, after))


def with_review_options(
    state: State,
    target: Target,
    style: str,
    override: str,
    llm: ModelChoice | None = None,
    choices_for: str = "",
    **lists: str,
) -> State:
    options = ReviewOptions(target=target, style=checked_text(style, "The style"), llm=llm)
    ids = {name: split_names(text) for name, text in lists.items()}
    if choices_for.strip() in ("", state.key):
        options = options.replace(override=checked_text(override, "The override"), **ids)
    elif override.strip() or any(ids.values()):
        state = state.warn(
            "Your pins, rejections, struck facts or own prompt were made for another request, and were not used. "
            "Clear them, or empty choices_for to use them here."
        )
    return state.choose(review_options=options)


def review_outputs() -> list[io.Output]:
    return [
        state_output(),
        io.String.Output(display_name="prompt", tooltip="The master prompt, for any other generator."),
        *(
            io.Image.Output(display_name=f"image_{n}", tooltip=f"Reference {n}, or nothing. For optional inputs only.")
            for n in _SOCKETS
        ),
        io.Image.Output(display_name="contact_sheet", tooltip="All references. Always a valid picture."),
    ]


def review_values(state: State) -> list[State | str | torch.Tensor | None]:
    brief = state.require_brief()
    pictures = [reference.picture for reference in brief.references]
    images = [to_tensor(pictures[n - 1].image()) if n <= len(pictures) else None for n in _SOCKETS]
    return [state, brief.prompt, *images, to_tensor(contact_sheet(pictures))]
