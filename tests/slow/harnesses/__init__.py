"""Each real client behind one interface. The `harness` fixture gives each in turn:

    conversation = harness.start(project)
    sent = conversation.ask("go", Read("a.py"), Edit("a.py", "x = 1", "x = 2"), "finished")
    sent.at_prompt  # what the model was shown before its first turn
    sent.after[1]  # what was new to it after the edit
    conversation.ask("go on", Shell("ls"))

Each client runs in sandbox.py, with the project trusted and with its own questions turned off, so
that whatever stops a step is ours.
"""
