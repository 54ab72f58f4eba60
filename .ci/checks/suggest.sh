# Rules suggested from half of the corpus, scored on the other half. Commands are judged, never run.
python3 .ci/checks/suggest.py
