"""The plugins and all that they bring. Each is loaded alone, so a broken one harms no other."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from jumpscope.api import Choice, Experiment, InputError, Slot
from jumpscope.api.params import controls_of
from jumpscope.engine import sources
from jumpscope.engine.choice_settings import with_choices
from jumpscope.engine.failure import PLUGIN_ERRORS, Failure, Interrupted
from jumpscope.engine.offer import ExperimentType, Offer, ask
from jumpscope.engine.sources import Source
from jumpscope.engine.stuck import unless_stuck_in

__all__ = ["PLUGIN_ERRORS", "Catalog", "ExperimentType", "Failure", "Plugin", "installed"]

Stamp = tuple[int, int] | None
Trial = Callable[["Catalog", Offer], None]
"""Raises if an offer, which is in the catalog, does not run."""


def _stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def _version(source: Source) -> object:
    """Of a package, any is the same: one that is stuck in its import holds Python's lock on it."""
    return source, source.file and _stamp(source.file)


def _failure_of(error: BaseException) -> Failure:
    """Stop, while plugins load, stops only the one that is loading."""
    return Failure.of(error) if isinstance(error, Interrupted) else Failure.caught(error)


@dataclass(frozen=True)
class Plugin:
    """With both an `offer` and a `failure`, the offer is that of its last good version."""

    source: Source
    on: bool = True
    offer: Offer | None = None
    failure: Failure | None = None
    stamps: Mapping[Path, Stamp] = field(default_factory=dict)
    code: str = ""
    """A digest of the source that the offer came from."""

    @classmethod
    def load(cls, source: Source, before: "Plugin | None" = None) -> "Plugin":
        # Stamped first, so that a save in the middle of loading counts as a change.
        stamps = {path: _stamp(path) for path in (before.stamps if before else source.files())}
        offer = failure = None
        code = ""
        try:
            with unless_stuck_in(_version(source)):
                offer = ask(module := source.load())
            code = sources.digest(module)
        except BaseException as error:
            failure = _failure_of(error)
        files = source.files() + ([failure.place.file] if failure and failure.place else [])
        stamps = {path: _stamp(path) for path in files} | stamps
        return cls(source, True, offer, failure, stamps, code)

    @property
    def version(self) -> str:
        return self.source.version or (self.offer.version if self.offer else "")

    def is_current(self, source: Source, on: bool) -> bool:
        """Whether loading `source` would only give this again."""
        unchanged = all(_stamp(path) == stamp for path, stamp in self.stamps.items())
        return (self.source, self.on) == (source, on) and unchanged


@dataclass
class Catalog:
    """What `packages`, the files in `folders` and those that the user `named` bring."""

    packages: tuple[Source, ...] = ()
    folders: tuple[Path, ...] = ()
    named: tuple[Path, ...] = ()
    plugins: dict[str, Plugin] = field(default_factory=dict)
    experiments: dict[str, ExperimentType] = field(default_factory=dict)
    slots: dict[str, dict[str, Choice]] = field(default_factory=dict)
    definitions: dict[str, Slot] = field(default_factory=dict)
    failures: dict[str, Failure] = field(default_factory=dict)
    owners: dict[str, str] = field(default_factory=dict)
    """The plugin behind each of `Offer.names`."""
    _declared: dict[str, ExperimentType] = field(default_factory=dict)
    """The experiments without the settings that their choices add."""

    def add(self, name: str, load: Callable[[], object]) -> None:
        """Take in a plugin that the program holds as an object."""
        self.packages += (Source(name, "Python", load),)
        self._admit(name, Plugin.load(self.packages[-1]))

    def experiment(self, experiment_id: str) -> ExperimentType:
        if experiment_id in self.experiments:
            return self.experiments[experiment_id]
        message = f"no experiment {experiment_id!r}; there are {', '.join(self.experiments)}"
        raise InputError(message + self.absences())

    def absences(self) -> str:
        """Why something may be missing, to end a message with."""
        broken = [f" (plugin {name} failed: {why.summary})" for name, why in self.failures.items()]
        off = [f" (plugin {name} is switched off)" for name, p in self.plugins.items() if not p.on]
        return "".join(broken + off)

    def code_of(self, experiment: Experiment[Any, Any]) -> str:
        """A digest of the source of its plugin, and of those of its choices."""
        params = experiment.params
        slots = {c.slot: getattr(params, name) for name, c in controls_of(params).items() if c.slot}
        keys = experiment.id, *(f"{slot}={name}" for slot, name in slots.items())
        return " ".join(self.plugins[self.owners[key]].code for key in keys if key in self.owners)

    def stamps(self) -> dict[Path, Stamp]:
        """The add-ons' files, as they are now."""
        loaded = (path for plugin in self.plugins.values() for path in plugin.stamps)
        present = (path for source in self._sources().values() for path in source.files())
        return {path: _stamp(path) for path in (*loaded, *present)}

    def outdated(self) -> bool:
        """Whether a file has come, gone or changed, or a switch has. It runs no plugin's code."""
        wanted, off = self._sources(), sources.switched_off()
        return wanted.keys() != self.plugins.keys() or not all(
            self.plugins[name].is_current(source, name not in off)
            for name, source in wanted.items()
        )

    def refreshed(self, trial: Trial | None = None) -> "Catalog":
        """A new catalog, for which only what has changed is loaded again.

        With a `trial`, a new version that fails it, or fails to load, leaves the old one in place.
        """
        fresh, off = Catalog(self.packages, self.folders, self.named), sources.switched_off()
        for name, source in self._sources().items():
            before = self.plugins.get(name)
            before = before if before and before.source == source else None
            if before and before.is_current(source, name not in off):
                plugin = before
            elif name in off:
                plugin = Plugin(source, on=False)
            else:
                plugin = Plugin.load(source, before)
                if trial and before and before.offer and name in self.owners.values():
                    failure = plugin.failure or self._trial_failure(name, plugin, trial)
                    if failure:
                        plugin = replace(
                            plugin, offer=before.offer, code=before.code, failure=failure
                        )
            fresh._admit(name, plugin)
        fresh._report_unread_choices()
        return fresh

    def _trial_failure(self, name: str, plugin: Plugin, trial: Trial) -> Failure | None:
        assert plugin.offer is not None
        staged = Catalog()
        for other, each in self.plugins.items():
            if other != name:
                staged._admit(other, each)
        staged._admit(name, plugin)
        staged._report_unread_choices()
        try:
            if name not in staged.failures:
                with unless_stuck_in(_version(plugin.source)):
                    trial(staged, plugin.offer)
        except BaseException as error:
            return _failure_of(error)
        return staged.failures.get(name)

    def _sources(self) -> dict[str, Source]:
        """A file that the user named stands in for an add-on of the same name."""
        named = sources.in_files(self.named)
        replaced = {source.name for source in named}
        standing = (*self.packages, *sources.in_files(self.folders))
        kept = [s for s in standing if s.name not in replaced or s.origin == sources.BUILT_IN]
        found: dict[str, Source] = {}
        for source in (*kept, *named):
            earlier = sum(other.name == source.name for other in found.values())
            found[f"{source.name} ({earlier + 1})" if earlier else source.name] = source
        return found

    def _admit(self, name: str, plugin: Plugin) -> None:
        """Take in all that a plugin brings, or nothing but the reason why not."""
        self.plugins[name] = plugin
        offer = plugin.offer or Offer()
        clash, slots = self._clash(offer), {name: dict(own) for name, own in self.slots.items()}
        for choice in offer.choices:
            slots.setdefault(choice.slot, {})[choice.name] = choice
        declared = self._declared | {experiment.id: experiment for experiment in offer.experiments}
        try:
            experiments = {key: with_choices(each, slots) for key, each in declared.items()}
        except PLUGIN_ERRORS as error:
            clash = clash or Failure.of(error)
        if failure := plugin.failure or clash:
            self.failures[name] = failure
        if clash:
            return
        self.owners |= dict.fromkeys(offer.names, name)
        self.definitions = {slot.name: slot for slot in offer.slots} | self.definitions
        self.slots, self._declared, self.experiments = slots, declared, experiments

    def _clash(self, offer: Offer) -> Failure | None:
        for key in offer.names:
            if owner := self.owners.get(key):
                origin = self.plugins[owner].source.origin
                advice = "choose another name, or switch one of them off"
                return Failure(f"{key} is taken by the plugin {owner} ({origin}); {advice}")
            if offer.names.count(key) > 1:
                return Failure(f"it gives {key} twice; choose another name for one")
        return None

    def _report_unread_choices(self) -> None:
        """A choice in a misspelt slot would otherwise just never appear."""
        read = {
            getattr(item, "slot", None) or ""
            for experiment in self.experiments.values()
            for setting in experiment.Params.model_fields.values()
            for item in setting.metadata
        } - {""}
        for slot in self.slots.keys() - read:
            message = f"no experiment reads the slot {slot!r}; there are {', '.join(sorted(read))}"
            for choice in self.slots[slot]:
                self.failures.setdefault(self.owners[f"{slot}={choice}"], Failure(message))


_latest = Catalog()


def installed(*paths: str | Path) -> Catalog:
    """The installed plugins, those in the user's folder, and the files or folders at `paths`.

    Slow the first time, since they import torch. Later, only what has changed is loaded again.
    """
    global _latest
    places = sources.in_packages(), (sources.user_folder(),), tuple(map(sources.plugin_path, paths))
    if places != (_latest.packages, _latest.folders, _latest.named) or _latest.outdated():
        _latest = Catalog(*places, plugins=_latest.plugins).refreshed()
    return _latest
