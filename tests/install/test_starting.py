"""The command on other people's laptops, with stand-ins for what only Windows and macOS have."""

import json
import mimetypes
import os
import re
import subprocess
import sys
import threading
from contextlib import contextmanager
from types import SimpleNamespace
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest

from referee.capture.camera import devices
from referee.commands import main, serve, systems, waiting
from referee.commands.waiting import IDLE_S, Wakefulness
from referee.game.events import CountsEntered
from referee.resources import bundled
from referee.server.running import claim_port, running
from tests.game.builders import table_of


@pytest.fixture
def run_main(monkeypatch):
    def run(*words):
        monkeypatch.setattr(sys, "argv", ["referee", *words])
        monkeypatch.setattr(main, "print_any_text", lambda: None)
        with pytest.raises(SystemExit) as stopped:
            main.main()
        return stopped.value.code

    return run


def test_with_no_words_it_starts_game_night(run_main, monkeypatch, tmp_path):
    started = []
    monkeypatch.setattr("referee.store.folder.default_folder", lambda: tmp_path)
    monkeypatch.setattr("referee.server.running.USUAL_PORT", 0)
    monkeypatch.setattr(devices, "ask_permission", lambda: None)
    monkeypatch.setattr(waiting, "stay_until_stopped", lambda book, url, open_browser: started.append(open_browser))
    assert (run_main(), started) == (0, [True])
    assert (tmp_path / "games.sqlite").exists()


WITHOUT_VISUAL_CPP = """
import sys, types
from referee.commands.main import main
from referee.server.camera import runtime

def find_spec(name, *_):
    if name == "onnxruntime":
        raise ImportError("DLL load failed while importing onnxruntime_pybind11_state")

sys.meta_path.insert(0, types.SimpleNamespace(find_spec=find_spec))
runtime.sys = types.SimpleNamespace(platform="win32")
main()
"""


def test_without_the_visual_cpp_runtime_score_is_kept_and_the_rest_says_what_to_install(tmp_path):
    program, options = [sys.executable, "-c", WITHOUT_VISUAL_CPP], ["--data", tmp_path, "--port", "0", "--no-browser"]
    demo = subprocess.run([*program, "demo", *options], capture_output=True, text=True)
    assert (demo.returncode, "Visual C++ Redistributable" in demo.stderr) == (1, True)
    command = [*program, "serve", "--table", bundled("demo") / "table.toml", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as served:
        try:
            url = re.search(r"http://\S+", served.stdout.readline())[0]
            body = b'{"center": {"North": 7}, "callers": ["North"]}'
            with urlopen(Request(url + "api/rounds", body, {"Content-Type": "application/json"})) as answer:
                assert answer.status == 201
            with urlopen(url + "setup/camera") as answer:
                assert b"Visual C++ Redistributable" in answer.read()
            with pytest.raises(HTTPError) as refused:
                urlopen(url + "setup/check")
            assert b"Visual C++ Redistributable" in refused.value.read()
        finally:
            served.terminate()
        assert "it keeps score, but reads no cards" in served.stderr.read()


def test_closing_the_window_on_windows_stops_game_night_and_waits_for_it(monkeypatch):
    handlers, stopped, waited = [], threading.Event(), []
    kernel32 = SimpleNamespace(SetConsoleCtrlHandler=lambda handler, add: handlers.append(handler))
    monkeypatch.setattr(systems.ctypes, "WINFUNCTYPE", systems.ctypes.CFUNCTYPE, raising=False)
    monkeypatch.setattr(systems.ctypes, "windll", SimpleNamespace(kernel32=kernel32), raising=False)
    monkeypatch.setattr(systems, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(systems, "time", SimpleNamespace(sleep=lambda seconds: waited.append(stopped.is_set())))
    systems.stop_when_the_window_closes(stopped)
    control_c, window_closed = 0, 2
    assert not handlers[0](control_c) and not stopped.is_set()
    handlers[0](window_closed)
    assert waited == [True]


def test_a_mac_does_not_warn_of_two_ffmpegs_and_the_terminal_still_works(monkeypatch, capfd):
    loaded = []

    def load(library):
        loaded.append(library)
        os.write(2, b"Class AVFFrameReceiver is implemented in both. This may cause mysterious crashes.")

    monkeypatch.setattr(systems, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(systems, "importlib", SimpleNamespace(import_module=load))
    systems.load_both_ffmpegs_quietly()
    os.write(2, b"later")
    assert (loaded, capfd.readouterr().err) == (["av", "cv2"], "later")


@pytest.mark.slow
def test_output_redirected_on_windows(tmp_path):
    table, back = tmp_path / "table.toml", bundled("demo") / "backs" / "north.jpg"
    table.write_text(f'[[players]]\nname = "Łucja Søren"\nback = {json.dumps(str(back))}\n', "utf-8")

    def count(*words):
        command = [sys.executable, "-m", "referee", "count", back, "--table", table, "--left", "Łucja Søren=3", *words]
        done = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode()

    assert "Łucja Søren" in (printed := count())
    assert "−5" in printed
    assert json.loads(count("--json"))["scores"] == {"Łucja Søren": -5}


def test_a_registry_with_the_wrong_file_types_changes_none(book, monkeypatch):
    mimetypes.init()
    for suffix in (".css", ".js", ".svg"):
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    assert mimetypes.guess_type("base.css")[0] == "text/plain"
    with running(book, claim_port(0)) as server:
        host = server.app.test_client()
        kinds = [host.head(f"/static/{name}").mimetype for name in ("base.css", "pages.js", "icon.svg")]
    assert kinds == ["text/css", "text/javascript", "image/svg+xml"]


def test_the_laptop_stays_awake_only_while_a_game_is_on(book, monkeypatch):
    awake = []

    @contextmanager
    def presenting(on_fail):
        awake.append(True)
        yield
        awake.pop()

    monkeypatch.setattr(waiting, "keep", SimpleNamespace(presenting=presenting))
    wakefulness = Wakefulness(book)

    def awake_at(now):
        wakefulness.check(now)
        return awake == [True]

    assert not awake_at(0)
    book.adopt(table_of(target=30), "Host")
    assert awake_at(1) and awake_at(IDLE_S)
    assert not awake_at(IDLE_S + 2)
    won_by_north = CountsEntered(center={"North": 20, "South": 0}, left={"South": 1}, called={"North": True})
    book.accept(None, "Host", won_by_north)
    assert awake_at(IDLE_S + 3)
    book.accept(None, "Host", won_by_north)
    assert not awake_at(IDLE_S + 4)


def test_a_webcam_that_the_first_release_kept_by_number_is_kept_by_name_from_now_on(book, monkeypatch):
    listed = [SimpleNamespace(index=1, name="C920", path="b")]
    monkeypatch.setattr("cv2_enumerate_cameras.enumerate_cameras", lambda back_end: listed)
    book.set_setting("camera", "1")
    with running(book, claim_port(0)) as server:
        used = []
        monkeypatch.setattr(server.night.station, "use_camera", used.append)
        server.night.videos.configure(mirrored=("Camera 1",))
        serve._use_last_camera(server.night)
        assert used == [book.setting("camera")] == ["webcam:C920"]
        assert "C920" in server.night.videos.settings.mirrored
