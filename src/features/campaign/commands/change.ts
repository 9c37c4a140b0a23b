import * as Effect from 'effect/Effect';
import { command, flag, type Reply } from '../../../commands/frame/command.ts';
import { located } from '../../../commands/parameters.ts';
import { columns } from '../../../commands/render/table.ts';
import type { ChangeUnit } from '../model/state.ts';
import { listChangeUnits, moveChangeUnit, proposeChangeUnit } from '../operations/changes.ts';
import { FEATURE_FLAG, FILES_FLAG, NAME_FLAG } from './flags.ts';

const CHANGE_FLAG = flag.required('ID', 'The change unit, such as CHG-001');

const viewOf = ({ paths, ...unit }: ChangeUnit): object => ({
  ...unit,
  spec_path: paths.speccing?.[0] ?? null,
  verify_evidence: paths.verifying?.[0] ?? null,
  files_touched: paths.archived ?? [],
});

const replyOf = (unit: ChangeUnit): Reply => ({
  data: { change: viewOf(unit) },
  text: `${unit.id} of ${unit.feature_id} is ${unit.status}: ${unit.title}`,
});

const propose = command({
  name: 'campaign change propose',
  summary: 'Set out one reviewable part of a feature',
  example: 'assay campaign change propose --feature-id F003 --title "Add the CSV parser"',
  flags: { featureId: FEATURE_FLAG, title: flag.required('TEXT', 'What it changes'), name: NAME_FLAG },
  run: (request) => Effect.map(proposeChangeUnit(request), replyOf),
});

const toSpec = command({
  name: 'campaign change to-spec',
  summary: 'Give a change unit its specification',
  example: 'assay campaign change to-spec --change-id CHG-001 --spec-path docs/csv.md',
  flags: { changeId: CHANGE_FLAG, specPath: flag.required('FILE', 'The specification'), name: NAME_FLAG },
  run: ({ specPath, ...choice }) =>
    located(specPath).pipe(
      Effect.flatMap(({ path }) => moveChangeUnit({ ...choice, to: 'speccing', paths: [path] })),
      Effect.map(replyOf),
    ),
});

const toVerify = command({
  name: 'campaign change to-verify',
  summary: 'Give a change unit its evidence',
  example: 'assay campaign change to-verify --change-id CHG-001 --verify-evidence verify.json',
  flags: { changeId: CHANGE_FLAG, verifyEvidence: flag.required('FILE', 'The evidence'), name: NAME_FLAG },
  run: ({ verifyEvidence, ...choice }) =>
    located(verifyEvidence).pipe(
      Effect.flatMap(({ path }) => moveChangeUnit({ ...choice, to: 'verifying', paths: [path] })),
      Effect.map(replyOf),
    ),
});

const archive = command({
  name: 'campaign change archive',
  summary: 'Close a change unit',
  example: 'assay campaign change archive --change-id CHG-001 --files-touched src/csv.ts',
  flags: { changeId: CHANGE_FLAG, filesTouched: FILES_FLAG, name: NAME_FLAG },
  run: ({ filesTouched: paths, ...choice }) =>
    Effect.map(moveChangeUnit({ ...choice, to: 'archived', paths }), replyOf),
});

const status = command({
  name: 'campaign change status',
  summary: 'List the change units',
  example: 'assay campaign change status --feature-id F003',
  flags: { featureId: flag.text('ID', 'Only those of this feature'), name: NAME_FLAG },
  run: (choice) =>
    Effect.map(listChangeUnits(choice), (units) => {
      const rows = units.map((unit) => [unit.id, unit.feature_id, unit.status, unit.title]);
      return {
        data: { changes: units.map(viewOf) },
        text: rows.length ? columns([['ID', 'FEATURE', 'STATUS', 'TITLE'], ...rows]) : 'There are no change units.',
      };
    }),
});

export const CHANGE_COMMANDS = [propose, toSpec, toVerify, archive, status];
