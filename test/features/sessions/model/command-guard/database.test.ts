import { expect, it } from 'vitest';
import { lines, misjudged } from './guard.ts';

it('denies the usual ways to wipe a database', () => {
  const wiping = lines`
    npx prisma migrate reset --force
    pnpm --filter api prisma db push --accept-data-loss
    yarn workspace api prisma db push --force-reset
    npm run prisma -- migrate reset
    npx dotenv -e .env.local -- prisma migrate reset
    echo 'DROP TABLE users;' | npx prisma db execute --stdin
    bunx drizzle-kit@latest push --config d.ts --force
    npx sequelize-cli db:migrate:undo:all
    npm run typeorm schema:drop
    yarn knex migrate:rollback --all
    node ace migration:fresh
    php artisan migrate:fresh --seed
    ./vendor/bin/sail artisan db:wipe
    php bin/console doctrine:database:drop --force
    RAILS_ENV=development bin/rails db:drop db:create
    bundle exec rake db:migrate db:reset
    python3 manage.py flush --no-input
    uv run python src/manage.py migrate shop zero
    poetry run alembic -c a.ini downgrade base
    python -m flask db downgrade base
    mix do ecto.drop, ecto.create
    dotnet ef database drop -f
    cargo sqlx database reset
    flyway -url=jdbc:x clean
    ./gradlew :api:flywayClean
    ./mvnw flyway:clean
    dbmate drop
    npx supabase db reset --linked
    heroku pg:reset DATABASE -a shop
    heroku run -a shop rails db:reset
    pnpm db:reset
    sudo -u postgres dropdb -h localhost shop
    mysqladmin -u root drop shop
    psql "$DATABASE_URL" -c 'drop schema public cascade; create schema public'
    psql --command='SELECT 1; TRUNCATE orders'
    psql -Atc 'DELETE FROM orders;'
    mysql -uroot -e"DROP DATABASE IF EXISTS shop"
    psql <<'SQL'⏎\c shop⏎-- it's stale⏎DROP⏎  TABLE orders;⏎SQL
    sqlite3 dev.db 'delete from users where 1=1'
    npx wrangler d1 execute shop --remote --command 'DROP TABLE users'
    mongosh shop --eval 'db.dropDatabase()'
    mongosh <<< 'db.users.deleteMany({})'
    redis-cli -h cache -n 2 FLUSHDB
    echo flushall | redis-cli
    docker exec -it -u postgres db psql -c 'DROP DATABASE shop'
    echo 'TRUNCATE orders' | docker compose -f dev.yml exec -T db psql
    docker-compose run --rm web sh -c 'python manage.py flush'
    kubectl -n prod exec db-0 -c pg -- dropdb shop
    ssh -p 22 web 'cd app && php artisan migrate:fresh'
    ssh web <<E⏎dropdb shop⏎E
    docker compose down --remove-orphans -v
    docker volume rm shop_pgdata
    pg_restore --clean -d shop old.dump
    mongorestore --drop dump
  `;
  expect(misjudged(wiping, 'wipe_database')).toEqual([]);
  expect(misjudged(wiping, null, { settings: { off: ['wipe_database'] } })).toEqual([]);
});

it('passes everyday work on a database, and text that only speaks of wiping one', () => {
  const everyday = lines`
    npx prisma migrate dev --name reset
    npx prisma migrate reset --help
    npx prisma db push
    pnpm add prisma
    npx drizzle-kit push
    npx knex migrate:rollback
    php artisan migrate --force
    php artisan help migrate:fresh
    php bin/console doctrine:schema:drop --dump-sql
    bin/rails db:migrate db:test:prepare db:rollback
    rake -T db:drop
    python manage.py sqlflush
    python manage.py test flush
    alembic downgrade -1
    alembic revision -m 'downgrade base'
    alembic downgrade base --sql
    mix ecto.migrate
    dotnet ef database update
    ./gradlew clean build
    cargo clean
    cargo test db reset
    pg_restore -d fresh shop.dump
    docker compose run web pytest -k down -v
    dbmate new drop
    supabase db diff
    npm run db:migrate
    dropdb --help
    pg_dump --clean shop
    psql -c "SELECT * FROM log WHERE line = 'a; DROP TABLE b'"
    psql -c 'DELETE FROM orders WHERE id = 1'
    psql -c 'DROP INDEX a; ALTER TABLE b DROP CONSTRAINT c'
    psql -c 'EXPLAIN DELETE FROM orders'
    psql -d truncate -f schema.sql
    psql <<SQL⏎-- DROP TABLE orders;⏎/* a; TRUNCATE b; */ SELECT 1;⏎SQL
    mysql -e 'SELECT TRUNCATE(1.5, 0)'
    sqlite3 :memory: 'create table a(b); drop table a'
    mongosh --eval 'db.users.deleteMany({ old: true }); db.users.dropIndex("a")'
    redis-cli GET flushall
    echo 'DROP TABLE orders;' > down.sql
    docker exec db grep -r 'DROP DATABASE' /migrations
    docker compose down
    docker run -v data:/data redis
    docker volume ls
  `;
  expect(misjudged(everyday, null)).toEqual([]);
});
