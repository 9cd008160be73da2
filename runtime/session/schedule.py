"""The schedule: all that happens in a tick, in order. A new system gets its place here."""

from collections.abc import Callable

from ..core.errors import PlaygraphError
from .level import Level
from .session import Session

System = Callable[[float], None]  # Takes the length of a tick, in seconds.


def step(session: Session, ticks: int) -> None:
    """Run that many ticks, or until the game ends."""
    session.main.runtime.check_open()
    if session.is_stepping:
        raise PlaygraphError("step() cannot be called from a controller, inside another step")
    session.is_stepping = True
    try:
        for _ in range(ticks):
            if session.has_ended or session.is_closed:
                break
            _tick(session)
    finally:
        session.is_stepping = False


def _tick(session: Session) -> None:
    if session.profiler.is_on:
        session.profiler.switch("logic")
    session.tick_input.poll()  # Real gamepads.
    if session.input_log:
        session.input_log.before_tick()  # Records the input, or replays it.
    try:
        session.begin_tick()  # Takes in the input, and delivers the last tick's messages.
        session.canvas.update()  # Buttons and sliders take the input that they use.
        for level in session.levels:
            if level.is_open and level.is_suspended:
                _tick_paused(level)
            elif level.is_open:
                _tick_level(level)
        session.finish_scripts()  # Their `pre_draw` callbacks.
        if session.level_changes:
            session.change_levels()  # Scenes are added, replaced and ended.
        session.canvas.finish_tick()  # Bound widgets read their properties.
    except Exception:  # The tick has been counted, and the game can go on.
        session.end_tick()
        raise
    session.end_tick()  # Sounds advance. The state is hashed for a recording, and baked.
    session.errors.raise_pending()


def _stages(level: Level) -> dict[str, tuple[System, ...]]:
    """The built-in systems of each stage. The controllers that a user adds run after them."""
    runtime = level.runtime
    acting: tuple[System, ...] = level.run_actuators, level.components.update
    return {
        "logic": (
            level.run_controllers,  # Sensors, then controllers.
            *(acting[::-1] if runtime.converted.engine.components_precede_actuators else acting),
        ),
        "animation": (
            runtime.timeline.update,  # Keyed transforms.
            runtime.root_motion.update,  # Before an action that ends in this tick is stopped.
            runtime.players.update,  # Actions that logic plays, with their callbacks.
            runtime.attachments.update,  # The poses that move children of bones fall due.
            runtime.depsgraph_solver.update,  # So does what Blender evaluates.
            runtime.constraints.update,  # And constraints that read influences or bones.
            runtime.simulation_zones.update,
            runtime.mesh_instancing.update,  # Instances on vertices and faces come and go.
        ),
        "physics": (
            runtime.navigation.update,  # Agents move, or tell their bodies where to go.
            runtime.physics.update,  # Bodies, characters, collision callbacks, then wheels.
        ),
        "transforms": (
            runtime.graph.advance,  # World matrices, with followers and slow parents.
            runtime.emitters.update,  # Particles are born where their emitters have been.
            runtime.mesh_swap.update,  # Texts that show an animated property.
        ),
    }


def _tick_paused(level: Level) -> None:
    runtime = level.runtime
    level.components.update_paused(1.0 / runtime.clock.rate)
    if level.is_open and not runtime.converted.engine.is_old:
        level.call_controllers(runtime.graph.reuse_destroyed)
        runtime.spawner.destroy_due()


def _tick_level(level: Level) -> None:
    runtime, spawner, profiler = level.runtime, level.runtime.spawner, level.session.profiler
    graph, callbacks, dt = runtime.graph, runtime.graph.callbacks, 1.0 / runtime.clock.rate
    level.clear_lines()
    spawner.destroy_due()  # What was ended between two ticks.
    runtime.clock.tick += 1
    for stage, systems in _stages(level).items():
        if profiler.is_on:
            profiler.switch(stage)
        if callbacks.any_scheduled:
            level.call_controllers(callbacks.deliver_scheduled)
        users = callbacks.updating
        for update in systems:
            if not graph.closed:
                update(dt)
        for controller in users:
            if controller.stage == stage and not graph.closed:
                level.call_controllers(controller.update, dt)
    profiler.switch("removals")
    graph.reuse_destroyed()
    profiler.switch("callbacks")
    level.call_controllers(graph.announce_updates)
    profiler.switch("logic")  # What follows, here and in `_tick`, is done for scripts.
    spawner.destroy_due()  # What was ended in this tick, or has run out of time.
