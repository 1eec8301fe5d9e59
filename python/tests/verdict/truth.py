"""What the gate owes a set of rows, from which rows each test saw. It uses none of the gate's code.

Rows are sound if a passing run of each test has seen them, and all that they were made from. Sound
rows must be published, and others held, as must those whose job has not reported or whose source
changed under it. Either is right only where two stamps may or may not show what happened.
"""

from datetime import datetime
from enum import Flag, auto

from seamgate.graph import LIVE
from verdict.world import Missing


class Doubt(Flag):
    NONE = 0
    EITHER = auto()
    UNSOUND = auto()
    OWED = auto()
    """Unseen, but a test that is run again would pass: it is wrong to publish, and to hold."""
    NEWS = auto()
    """It comes from a rollback or a later write, which no earlier release settles."""


NONE, EITHER, UNSOUND, OWED = Doubt.NONE, Doubt.EITHER, Doubt.UNSOUND, Doubt.OWED


def _soft(doubt):
    news = doubt & Doubt.NEWS if isinstance(doubt, Doubt) else NONE
    return EITHER | news if doubt else NONE


def _settled(doubt):
    """Once rows are published, what was only unsure about them must hold nothing."""
    return _soft(doubt & ~EITHER)


def _values(contents):
    return sorted(row[:3] for row in contents.rows)


def _builds(contents):
    return [contents.build, *(build for read in contents.inputs for build in _builds(read))]


class Truth:
    def __init__(self, world):
        self.world = world
        self.withdrawn, self.overridden, self.published = set(), set(), set()
        self.why = []

    def standing(self, manifest, node):
        self._manifest, self._known = manifest, {}
        key = node.relation.key
        if key in self.world.skipped or self._unreported(key, self.world.builds[key].at):
            return UNSOUND
        try:
            return self._of(self.world.query(manifest, node))
        except Missing:
            return UNSOUND

    def above(self, manifest, node):
        """Of all that it would be built from now."""
        doubt = NONE
        for parent in map(manifest.nodes.get, manifest.ancestors(*node.parents)):
            self._manifest = manifest
            doubt |= _soft(self._has_failed(parent))
            doubt |= NONE if parent.is_source else self.standing(manifest, parent)
        return doubt

    def _unreported(self, key, since=datetime.min, until=datetime.max):
        """Whether a job that selected it began between these times, and has not reported."""
        jobs = (job for job in self.world.jobs if not job.has_reported and key in job.selected)
        return any(since < job.began_at < until for job in jobs)

    def _of(self, contents):
        if contents not in self._known:
            doubt = self._of_build(contents) | self._of_tests(contents)
            for read in contents.inputs:
                doubt |= self._of(read)
            if self._is_claimed(contents):
                key, build = contents.node.relation.key, contents.build
                claim = UNSOUND if self._unreported(key, build.at, contents.at) else EITHER
                doubt = EITHER if self._is_unnoticed(contents) else doubt | claim
            if (contents.build and contents.build.is_unplaced) or self._is_traceless(contents):
                doubt = EITHER
            if (contents.build or contents.node.relation.key) in self.overridden:
                doubt = _soft(doubt)
            if (contents.build, contents.writes) in self.published:
                is_plain = not (self._is_claimed(contents) or self._is_blurred(contents))
                doubt = _settled(doubt) if is_plain else _soft(doubt)
            self._known[contents] = doubt | self._of_rollback(contents)
            if doubt:
                self.why.append((contents.node.id, str(contents.at), doubt))
        return self._known[contents]

    def _is_traceless(self, contents):
        """It has a row that came and went between two stamps, which only Iceberg shows."""
        job = contents.job
        if not job or self.world.warehouse.engine == "trino":
            return False
        for key, *_ in contents.writes:
            states = self.world.states[key]
            before, after = (
                {rows for at, rows in states if (at > contents.at) == is_later}
                for is_later in (False, True)
            )
            if key in job.undone or (not (job.has_reported and job.has_start) and before & after):
                return True
        return False

    def _of_rollback(self, contents):
        is_table = contents.node.materialized not in LIVE
        doubt = (UNSOUND if is_table else EITHER) | Doubt.NEWS
        return doubt if contents.build in self.withdrawn else NONE

    def _is_claimed(self, contents):
        """A job that has not reported may have written to it."""
        key, build = contents.node.relation.key, contents.build
        is_written = build and (build.is_disturbed or key in build.job.others_wrote)
        return any(
            not job.has_reported and key in job.selected and job.began_at <= contents.at
            for job in self.world.jobs
            if build and (job.began_at > build.at or is_written or job is build.job)
        )

    def _is_unnoticed(self, contents):
        """An unreported build changed no row; or, on PostgreSQL, overwrote one during its run."""
        build, key = contents.build, contents.node.relation.key
        is_idle = (build.kept or contents.node.materialized in LIVE) and not build.rows
        is_inside = self.world.warehouse.engine == "postgres" and any(
            job.has_reported and key in job.selected and key in job.others_wrote
            for job in self.world.jobs
        )
        return not build.job.has_reported and (is_idle or is_inside)

    def _of_build(self, contents):
        build, doubt = contents.build, NONE
        if build is None:
            return NONE
        if build.status in ("error", "partial success") or not build.job.has_reported:
            return UNSOUND
        if build.job.partial and contents.node.materialized != "ephemeral":
            return UNSOUND
        if build.missing_batches:
            is_known = self._is_all_reported(build) and build.status != "reset"
            doubt |= UNSOUND if is_known else EITHER
        is_newest, is_overridden, is_published = True, False, False
        while build:
            of_one = self._of_increment(build, contents, is_newest)
            is_overridden |= build in self.overridden
            is_published |= not is_newest and any(known is build for known, _ in self.published)
            doubt |= (
                _soft(of_one) if is_overridden else _settled(of_one) if is_published else of_one
            )
            build, is_newest = build.kept, False
        return _soft(doubt) if is_overridden and contents.build.missing_batches else doubt

    def _is_all_reported(self, build):
        return build is None or (build.job.has_reported and self._is_all_reported(build.kept))

    def _of_increment(self, build, contents, is_newest):
        is_there = not build.rows.isdisjoint(contents.rows)
        doubt = UNSOUND | Doubt.NEWS if build in self.withdrawn else NONE
        for read in build.inputs:
            doubt |= self._of(read)
        key = contents.node.relation.key
        if build.is_disturbed and self._unreported(key):
            return EITHER | Doubt.NEWS  # A job that was killed may have been the writer.
        if build.status == "old":  # What it was made from is unknown, so any failure may count.
            above = self._manifest.ancestors(*contents.node.parents)
            return _soft(any(self._has_failed(self._manifest.nodes[key]) for key in above))
        if build.job.partial and not is_newest:
            is_shared = build.is_disturbed or key in build.job.others_wrote
            doubt |= UNSOUND if build.kept is None else _soft(is_shared)
        doubt |= _soft(not build.job.has_reported)
        doubt |= _soft(build.status == "error" and key in build.job.others_wrote)
        if build.kept and not build.job.has_start:  # Nothing shows whether an attempt wrote.
            is_failed = build.status == "error"
            doubt |= _soft(is_failed or self._unreported(key, build.kept.at, build.at))
        if (
            is_there
            or (is_newest and not build.is_disturbed)
            or (build.job.partial and not build.kept)
        ):
            return _soft(doubt) if build.status == "reset" else doubt
        is_idle = not build.rows and build.kept and not build.is_disturbed and not is_newest
        is_quiet = build.job.has_reported and not build.job.others_wrote
        return NONE if is_idle and is_quiet and build not in self.withdrawn else _soft(doubt)

    def _has_failed(self, node):
        checks = self._manifest.guarding[node.id]
        seen = (s for c in checks for s in self.world.sightings[c.id, node.relation.key])
        return any(not sighting.is_pass for sighting in seen)

    def _of_tests(self, contents):
        doubt = NONE
        for check in self._manifest.guarding[contents.node.id]:
            seen = self.world.sightings[check.id, contents.node.relation.key]
            seen = [sighting for sighting in seen if sighting.saw.job.has_reported]
            if check.is_required:
                is_filtered = "where" in check.config
                own = [
                    s for s in seen if s.saw.build is contents.build and s.is_whole != is_filtered
                ]
                of_test = self._of_test(contents, check, own)
                doubt |= self._of_later(contents, check, seen, of_test) if of_test else NONE
                doubt |= self._of_older_rows(contents, seen) if is_filtered else NONE
        return doubt

    def _of_test(self, contents, check, seen):
        """`seen` are its runs on this build."""
        if any(self._is_traceless(sighting.saw) for sighting in seen):
            return EITHER
        is_rowwise = check.type == "not_null"
        if self._is_unknowable(contents, is_rowwise):
            return UNSOUND
        exact = [s for s in seen if s.saw.rows == contents.rows]
        wider = [s for s in seen if is_rowwise and s.saw.rows > contents.rows]
        is_calm = not self._is_blurred(contents)
        if not any(sighting.is_pass for sighting in exact + wider):
            is_owed = seen and not exact and self._would_pass(contents, is_rowwise, is_calm)
            if is_owed and any(s.is_pass and _values(s.saw) == _values(contents) for s in seen):
                return NONE  # Other rows with the same values, as after a reset.
            if is_owed and any(self._failed_before_a_macro(sighting) for sighting in seen):
                return EITHER
            return OWED if is_owed else UNSOUND
        for sighting in exact + wider:
            is_same = is_calm and sighting.saw.writes == contents.writes
            is_among = is_rowwise and self._has_only_grown(contents, sighting.saw)
            if self._is_clear_pass(sighting) and (is_same or is_among):
                return _soft(not is_same and not all(other.is_pass for other in exact + wider))
        return NONE if is_calm and self._would_pass(contents, is_rowwise, is_calm) else EITHER

    def _failed_before_a_macro(self, sighting):
        """No stamp tells a hook that mends a new table from one that only logs."""
        job = sighting.saw.job
        is_new = any(key in job.selected for key, *_ in sighting.saw.writes)
        return not sighting.is_pass and job.has_hooks and is_new

    def _is_unknowable(self, contents, is_rowwise):
        """A source changed under the job that read it, so nothing can show that a test saw it."""
        job = contents.job
        if not job or not job.has_reported or self.world.warehouse.engine == "duckdb":
            return False
        changed = (job.first_rows.keys() - job.undone) - self.world.builds.keys()
        changed &= job.rewritten if is_rowwise else changed
        return job.has_start and any(key in changed for key, *_ in contents.writes)

    def _of_later(self, contents, check, seen, doubt):
        """A table that keeps its rows may still have had these when a later build was tested."""
        later = [s for s in seen if s.is_pass and s.is_whole and s.saw.build is not contents.build]
        later = [s for s in later if s.saw.at > contents.at and s.saw.rows >= contents.rows]
        if not (later and contents.node.keeps_rows and check.type == "not_null"):
            return doubt
        has_grown = later[0].saw.writes[0][2] == contents.writes[0][2]
        is_calm = contents.build.job.has_reported and not self._is_blurred(contents)
        return _soft(not (has_grown and is_calm and self._is_clear_pass(later[0])))

    def _is_clear_pass(self, sighting):
        """Whether the stamps of its run show which rows it passed."""
        saw = sighting.saw
        # PostgreSQL has no time of a write, and a job that was killed may be going yet.
        is_contested = self.world.warehouse.engine == "postgres" and any(
            self._unreported(key, until=saw.at) and key in saw.job.selected
            for key, *_ in saw.writes
        )
        is_vague = self._is_blurred(saw) or saw.job.has_hooks or is_contested
        return sighting.is_pass and sighting.is_watched and not is_vague

    def _would_pass(self, contents, is_rowwise, is_calm):
        try:
            now = self.world.query(self._manifest, contents.node)
        except Missing:
            return False
        is_same = is_calm and now.writes == contents.writes
        is_there = is_same or (is_rowwise and self._has_only_grown(contents, now))
        is_clean = all(row.flaw != contents.node.id for row in now.rows)
        return is_there and is_clean and not self._is_claimed(now) and now.build is contents.build

    def _has_only_grown(self, contents, later):
        """From the start of the job that read it, to after its end. A rebuild is no growth."""
        if _builds(contents) != _builds(later):
            return False
        for (key, _, rewrite), (_, write, later_rewrite) in zip(
            contents.writes, later.writes, strict=True
        ):
            job = contents.job
            if job and key in job.others_wrote:
                final = job.final.get(key)
                is_source = key not in self.world.builds
                if not (
                    final and is_source and key not in job.rewritten and final.last_write <= write
                ):
                    return False
            if rewrite != later_rewrite:
                return False
        return contents.rows <= later.rows

    def _is_blurred(self, contents):
        """Someone wrote to it while the job that looked at it was running."""
        job = contents.job
        return bool(job and any(key in job.others_wrote for key, *_ in contents.writes))

    def _of_older_rows(self, contents, seen):
        """A filtered test looks at one night, so other runs of it must have seen the rest."""
        passed = [sighting for sighting in seen if sighting.is_pass]
        unseen = contents.rows.difference(*(sighting.rows for sighting in passed))
        build, has_failed, has_gap = contents.build, False, False
        while build:
            own = [sighting for sighting in seen if sighting.saw.build is build]
            if build.status in ("old", "reset") or build in self.overridden or build.is_unplaced:
                # Its rows are taken on trust. Only a reset's can be told from others beside them.
                is_exact = build not in self.overridden and not build.is_disturbed
                is_told = build.status == "reset" and build not in self.overridden
                unseen -= build.rows if is_exact or is_told else unseen
                has_gap |= not is_exact or not all(sighting.is_pass for sighting in own)
                break
            is_settled = any(known is build for known, _ in self.published)
            if is_settled and not (build.is_disturbed or build in self.withdrawn) and not unseen:
                break
            has_failed |= not all(sighting.is_pass for sighting in own)
            own = list(filter(self._is_clear_pass, own))
            if any(
                s.is_whole and (s.saw.writes == contents.writes or not build.is_disturbed)
                for s in own
            ):
                break
            is_idle = not build.rows and build.job.has_reported
            has_gap |= build.is_disturbed or not (own or is_idle) or not build.job.has_start
            build = build.kept
        is_calm = not self._is_blurred(contents)
        is_tested = any(sighting.saw.build is contents.build for sighting in seen)
        is_owed = is_tested and not has_failed and self._would_pass(contents, False, is_calm)
        if not unseen:
            return _soft(has_failed or (has_gap and not is_owed))
        return OWED if is_owed else UNSOUND
