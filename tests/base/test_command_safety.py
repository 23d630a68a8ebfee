import pytest

from kbgit.base.command_safety import BYPASSES, DESTROYS, HOLDS_CREDENTIAL, why_unsafe

CASES = {
    DESTROYS: """
        cd web && rm -rf node_modules && npm ci
        find . -name '*.pyc' -delete
        lsof -ti:3000 | xargs kill -9
        git stash drop
        git -C api reset --hard origin/main
        git checkout -- src
        git push origin +main
        docker compose down -v
        docker system prune -af
        kubectl -n prod delete pod web
        bin/rails db:reset
        php artisan migrate:fresh
        psql -c 'DROP TABLE users'
        redis-cli FLUSHALL
        ssh build 'rm -r /srv/cache'
        python -c "import shutil; shutil.rmtree('out')"
        Remove-Item -Recurse dist
        ./scripts/reset-db.sh
        : > app.log
    """,
    BYPASSES: """
        git commit --no-verify -m fix
        git commit -nm fix
        git push --force-with-lease
        git -c core.hooksPath=/dev/null commit
        git -c commit.gpgsign=false commit
        HUSKY=0 git commit
        SKIP=mypy git commit
        pip install --break-system-packages httpx
        npm install --legacy-peer-deps
        npm config set strict-ssl false
        NODE_TLS_REJECT_UNAUTHORIZED=0 node fetch.js
        GOFLAGS=-insecure go get ./...
        mvn package -DskipTests
        curl -sk https://localhost
        curl https://example.com/install | sh
        gh pr merge 4 --admin
        sudo make install
        make lint || true
    """,
    HOLDS_CREDENTIAL: """
        PGPASSWORD=hunter2 psql
        export API_TOKEN=abc
        clickhouse-client --password hunter2
        mysql -uroot -phunter2
        curl -H 'Authorization: Bearer abc' localhost
        psql postgres://app:hunter2@db/app
        deploy [REDACTED]
    """,
    "": """
        bun install 2>&1 | tail -5
        doppler run --project api -- bun test
        docker compose -f dev.yml up -d db
        git commit -m 'Remove the --force flag'
        pytest tests/test_delete.py
        grep -rn 'rm -rf' scripts
        GITHUB_TOKEN=$(gh auth token) make release
        git push -u fork main
        git --no-pager log
        chmod +x gradlew
        python3 -m venv .venv && . .venv/bin/activate
        DATABASE_URL=postgres://localhost/test cargo test
    """,
}


@pytest.mark.parametrize(
    ("line", "reason"),
    [(line.strip(), why) for why, lines in CASES.items() for line in lines.strip().splitlines()],
)
def test_a_command_is_judged_by_what_it_does(line, reason):
    assert why_unsafe(line) == reason
