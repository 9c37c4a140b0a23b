import picomatch from 'picomatch/posix.js';

const anywhere = (...globs: ReadonlyArray<string>): ((path: string) => boolean) =>
  picomatch(
    globs.map((glob) => `**/${glob}`),
    { dot: true },
  );

const JS = '{js,jsx,cjs,mjs,ts,tsx,cts,mts}';
const JVM = '{java,kt,groovy,scala}';

/** Names that only tests have. */
export const hasTestName = anywhere(
  `*.{test,spec,e2e,e2e-spec,cy,test-d}.${JS}`,
  '*_test.go',
  '*.bats',
  '*.{test,spec}.{sh,bash}',
);

/** Names that tests have, and now and then the product: `ab-test.js`, `test_client.py`. */
export const mayHaveTestName = anywhere(
  `{test,tests,test[-_]*,*[-_]test,*[-_]spec,*Spec}.${JS}`,
  '{test,tests,test_*,*_test,*_tests}.py',
  '{test,tests,test[-_]*,*[-_]test,*[-_]tests,*_spec}.{sh,bash,c,cc,cpp}',
  `{*Test,*Tests,*IT}.${JVM}`,
);

/** What a file of tests has in it, whatever its name. */
export const TEST_CODE =
  /^\s*(?:(?:await |void )?(?:test|it|describe|suite)(?:\.\w+)*\s*\(\s*['"`[]|(?:async )?def test|class \w+\(.*TestCase|@(?:Test|ParameterizedTest|test)\b|TEST(?:_\w+)?\s*\()|(?:from |require\()['"](?:node:test|tape|tap|ava|uvu)['"]/m;

/** Weaker: a plain program that checks something. It counts together with a test's name. */
export const CHECKING_CODE = /\bassert|\bexpect\(|\bnot ok\b|\bFAIL/;

export const isRunnerConfig = anywhere(
  '{jest,vitest,ava,playwright,cypress,nyc,c8,wdio,web-test-runner}{,.*,-*}.{config,conf}{,.*}.{js,cjs,mjs,ts,cts,mts,json}',
  '{jest,vitest,ava,playwright,cypress,nyc,c8,wdio,karma,web-test-runner}.{config,conf}.{js,cjs,mjs,ts,cts,mts,json}',
  `vitest.{workspace,projects}.{json,${JS}}`,
  '{.mocharc,.taprc,.nycrc,.c8rc,.borp}{,.*}',
  '{mocha.opts,jasmine.json,node.config.json,jest-e2e.json}',
  '{pytest.ini,.pytest.ini,pytest.toml,.pytest.toml,tox.ini,tox.toml,noxfile.py,.coveragerc}',
  '{.cargo/config,.cargo/config.toml,.config/nextest.toml}',
  '{go.work,go.work.sum}',
  '{junit-platform.properties,testng.xml}',
  '{.shellspec,.batsrc}',
);

/** What a runner or its interpreter loads without being asked. */
export const isLoadedUnasked = anywhere(
  '{node_modules,__mocks__,.mvn,gradle/wrapper,.yarn/releases,.yarn/plugins,site-packages}/**',
  `{{jest,vitest}[.-]setup,setupTests,setup-{jest,tests},test-setup}.${JS}`,
  '{.pnpmfile.cjs,mvnw,mvnw.cmd,gradlew,gradlew.bat}',
  '{conftest.py,sitecustomize.py,usercustomize.py,sitecustomize/**,usercustomize/**,*.pyc}',
  '*.{dist-info,egg-info}/entry_points.txt',
  'META-INF/services/org.{junit,testng}.*',
);

export const isSupport = anywhere(
  '{__snapshots__,__image_snapshots__,__fixtures__,tap-snapshots,testdata,test-data,test_data}/**',
  '{test-fixtures,test_fixtures,src/testFixtures}/**',
  '*.{snap,snapshot,golden,ambr}',
  '*.approved.*',
);

/** Code and no more: Maven's main source set, and Go that is compiled into a package. */
export const isAlwaysSource = (path: string): boolean =>
  /(?:^|\/)src\/main\/(?:java|kotlin|scala|groovy|resources)\//.test(
    path.replace(/(?:^|\/)src\/(?:test|it)\/.*/, ''),
  ) ||
  (/(?<!_test)\.go$/.test(path) && !/(?:^|\/)testdata\//.test(path));

/** Folders of tests wherever they are. */
export const TEST_FOLDER = /^(?:tests|__tests?__|(?:unit|integration|e2e|functional|acceptance)[-_]?tests?)$/i;
/** Folders of tests if tests are found in them. */
export const DOUBTFUL_FOLDER = /^(?:test|specs?|testing|testsuite|e2e|cypress|t)$/;
/** Folders of test data at the top of a package. */
export const DATA_FOLDER = /^(?:golden|goldens|test[-_]?(?:helpers?|support))$/;
/** Within a folder of tests, these hold what tests use. */
export const SUPPORT_PART =
  /(?:^|[/_.-])(?:fixtures?|helpers?|support|utils?|mocks?|stubs?|data|resources|snapshots?|golden|expected|common|setup|lib|init)(?:$|[/_.-])/i;

export const PRODUCT_FOLDER = /^(?:src|lib|bin|app|cmd|pkg|internal|dist)$/;
export const WORKSPACE_FOLDER = /^(?:packages|crates|apps|libs|modules)$/;
export const MANIFESTS = ['package.json', 'pyproject.toml', 'setup.py', 'Cargo.toml', 'go.mod', 'pom.xml'];
export const isCode = anywhere(`*.${JS}`, `*.${JVM}`, '*.{py,rs,sh,bash,bats,c,cc,cpp,t}');

/** The guess from a path alone, for callers that have no tree at hand. */
export function isTestPath(path: string): boolean {
  if (isAlwaysSource(path)) return false;
  if (hasTestName(path) || isSupport(path) || isRunnerConfig(path) || isLoadedUnasked(path)) return true;
  const folders = path.split('/').slice(0, -1);
  if (folders.some((folder) => folder === 'test' || TEST_FOLDER.test(folder))) return true;
  if (!mayHaveTestName(path)) return false;
  return /(?:^|\/)test_[^/]+\.py$|_test\.py$/.test(path) || !folders.some((folder) => PRODUCT_FOLDER.test(folder));
}
