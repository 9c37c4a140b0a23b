import * as Effect from 'effect/Effect';
import { matcher, reachOf } from '../../core/globs.ts';
import { joinPath } from '../../core/tree.ts';
import { Files } from '../../services/files.ts';
import type { Program } from '../program.ts';

const REPORT_BYTES = 64 * 1024 * 1024;
const BUILD_FILE = /^(?:pom\.xml|(?:build|settings)\.gradle(?:\.kts)?)$/;
const USUAL_REPORTS = ['**/target/{surefire,failsafe}-reports/TEST-*.xml', '**/build/test-results/**/TEST-*.xml'];

/** Reports that lie among a project's sources are fixtures. */
const isUsualReport = matcher([...USUAL_REPORTS, '!**/src/*/resources', '!**/node_modules']);

const usualReports = (folder: string): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const files = yield* Files;
    if (!(yield* files.children(folder)).some((name) => BUILD_FILE.test(name))) return [];
    return (yield* files.list(folder)).filter(isUsualReport);
  });

const namedReports = (folder: string, report: string): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const files = yield* Files;
    const { base, deep } = reachOf(report);
    const [found] = yield* files.inspect([joinPath(folder, base)]);
    if (found?.kind !== 'folder') return found && base === report ? [base] : [];
    const names = yield* deep ? files.list(joinPath(folder, base)) : files.children(joinPath(folder, base));
    // A whole folder may hold other things too, such as Surefire's text summaries.
    const wanted = matcher([base === report ? '**/*.{xml,tap}' : report.slice(base.length)]);
    return names.filter(wanted).map((name) => joinPath(base, name));
  });

const reportPaths = (folder: string, report: string | null): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const names = yield* report === null ? usualReports(folder) : namedReports(folder, report);
    const paths = names.map((name) => joinPath(folder, name));
    const found = paths.length ? yield* (yield* Files).inspect(paths) : [];
    return paths.filter((_, at) => found[at]?.kind === 'file' || found[at]?.kind === 'link');
  });

/** Comes before a run, so that neither a stale report nor a committed one can be taken for its result. */
export const clearReports = (folder: string, report: string | null): Program<void> =>
  Effect.gen(function* () {
    const paths = yield* reportPaths(folder, report);
    if (paths.length) yield* (yield* Files).remove(paths);
  });

/** The texts of a validation's `report:` files or, without one, of the reports that Maven and Gradle write unasked. */
export const readReports = (folder: string, report: string | null): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const files = yield* Files;
    const contents = yield* Effect.forEach(yield* reportPaths(folder, report), (path) =>
      files.read(path, REPORT_BYTES),
    );
    return contents.flatMap((content) => (content ? [new TextDecoder().decode(content)] : []));
  });
