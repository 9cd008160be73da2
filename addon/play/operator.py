"""The operator behind P and the Play button. It holds the window's input while the game plays."""

import contextlib
import traceback
from typing import Any

import bpy
from bpy.props import EnumProperty

from ...runtime.blend.legacy.linked import import_linked
from ...runtime.core.errors import PlaygraphError
from ...runtime.game import replayer_of
from ..old_game import opened
from ..preferences import chosen_kernels
from ..state.consent import consent
from ..state.playing import last_play
from .autosave import autosave
from .baking import finish_bake
from .controls import Controls
from .kernel_warm_up import WarmUp, needs_warm_up
from .play import Play

_NO_CONSENT = (
    "The file's components do not run, since nobody has allowed them: "
    "use the Play button to be asked, or pass scripts='run'"
)
_SEE_REPORT = "Play leaves some things out: see the Playgraph panel's report"


class PLAYGRAPH_OT_play(bpy.types.Operator):
    """Play the scene in the viewport, on a temporary copy. Click to pick, Esc to stop"""

    bl_idname = "playgraph.play"
    bl_label = "Play"

    scripts: EnumProperty(  # type: ignore[valid-type]
        items=(
            ("ask", "Ask", "Go by Blender's Auto Run preference, or by the answer for this file"),
            ("run", "Run", "Run this file's components, now and in later plays"),
            ("skip", "Skip", "Play without this file's components, now and in later plays"),
        ),
        options={"HIDDEN", "SKIP_SAVE"},
    )

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        answers = properties.bl_rna.properties["scripts"].enum_items
        is_answer = properties.scripts != "ask"
        return str(answers[properties.scripts].description if is_answer else cls.__doc__)

    @classmethod
    def poll(cls, context: Any) -> bool:
        if bpy.app.background or context.window is None:
            cls.poll_message_set("Playing needs a window; without one, use playgraph.Game")
        elif _area_of(context) is None:
            cls.poll_message_set("Playing needs a 3D view")
        else:
            return last_play.running is None and not last_play.warming_up
        return False

    def invoke(self, context: Any, event: Any) -> set[Any]:
        operators: Any = bpy.ops
        if opened.is_at_risk and not opened.plays_without:
            operators.playgraph.old_game_notice("INVOKE_DEFAULT", before_play=True)
            return {"CANCELLED"}
        import_linked()  # It may bring scripts to ask about.
        if self.scripts == "ask" and consent.scripts() is None:
            operators.playgraph.ask_consent("INVOKE_DEFAULT")
            return {"CANCELLED"}
        return self.execute(context)

    def execute(self, context: Any) -> set[Any]:
        if self.scripts != "ask":
            consent.give(self.scripts)
        import_linked()
        self._play: Play | None = None
        self._warm_up: WarmUp | None = None
        self._autosave_warning = autosave()
        try:
            if needs_warm_up(choice := chosen_kernels(context)):
                self._warm_up = WarmUp(context.window, choice)
            else:
                self._start(context)
        except PlaygraphError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[Any]:
        if self._is_over():  # By a button, or a script's save, undo or load.
            self._conclude()
            return {"FINISHED", "PASS_THROUGH"}
        # A script that loads a file frees this operator, which then refuses any access.
        with contextlib.suppress(ReferenceError):
            try:
                is_passed = self._handle(context, event)
            except BaseException as error:  # Even a controller's sys.exit() only stops the game.
                if not isinstance(error, PlaygraphError):
                    traceback.print_exc()
                self._end()
                finish_bake()
                self.report({"ERROR"}, f"Play stopped: {str(error) or type(error).__name__}")
                return {"CANCELLED"}
            if not self._is_over():
                return {"PASS_THROUGH"} if is_passed else {"RUNNING_MODAL"}
            self._conclude()
        return {"FINISHED"}

    def cancel(self, context: Any) -> None:
        if self._play and not self._play.is_over:
            self._play.lose_window()
            if last_play.baker:
                bpy.app.timers.register(finish_bake, first_interval=0.1)  # Once play has stopped.
        else:
            self._end()

    def _end(self) -> None:
        if self._play:
            self._play.stop()
        if self._warm_up:
            self._warm_up.close()

    def _conclude(self) -> None:
        if not self._play:
            return
        finish_bake()
        if last_play.outcomes:
            replayer = replayer_of(self._play.game)
            level: Any = {"WARNING" if replayer and replayer.divergence else "INFO"}
            self.report(level, ". ".join(last_play.outcomes))
        if self._play.errors:  # The last may be from `dispose`, too late for the overlay.
            self.report({"WARNING"}, f"Script error in {self._play.errors[-1]}")

    def _is_over(self) -> bool:
        part = self._play or self._warm_up
        return part is None or part.is_over

    def _handle(self, context: Any, event: Any) -> bool:
        if self._play:
            return self._controls.handle(context, event)
        assert self._warm_up
        if event.type == "ESC":
            self._warm_up.close()
        elif event.type == "TIMER" and self._warm_up.advance():
            self._warm_up.close()
            self._start(context)
        return bool(event.type.startswith("TIMER"))

    def _start(self, context: Any) -> None:
        if (area := _area_of(context)) is None:
            raise PlaygraphError("Playing needs a 3D view")
        if context.screen.is_animation_playing:  # It would run on in the game's scene.
            bpy.ops.screen.animation_cancel(restore_frame=False)
        scripts = consent.scripts() if self.scripts == "ask" else self.scripts
        context.window.cursor_set("WAIT")
        try:
            self._play = Play(context.window, area, chosen_kernels(context), scripts or "skip")
        finally:
            context.window.cursor_set("DEFAULT")
        self._controls = Controls(self._play)
        if scripts is None:
            self.report({"WARNING"}, _NO_CONSENT)
        elif opened.is_at_risk:
            self.report({"WARNING"}, "This plays without the file's old game data: import it first")
        elif self._play.settings.view == "CAMERA" and self._play.game.camera is None:
            self.report({"WARNING"}, "The scene has no camera, so the view stays as it is")
        elif last_play.report:
            self.report({"WARNING"}, _SEE_REPORT)
        if self._autosave_warning:  # Last, to be the one that the status bar shows.
            self.report({"WARNING"}, self._autosave_warning)


def _area_of(context: Any) -> Any:
    """The 3D view that asked, or else the window's largest."""
    if context.area and context.area.type == "VIEW_3D":
        return context.area
    areas = (area for area in context.window.screen.areas if area.type == "VIEW_3D")
    return max(areas, key=lambda area: area.width * area.height, default=None)
