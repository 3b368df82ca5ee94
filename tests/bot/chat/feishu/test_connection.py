import pytest

from bot.chat.feishu import connection


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(connection, "FIRST_RETRY_SECONDS", 0.01)


@pytest.mark.parametrize("reason", ["going away", None])
async def test_it_reconnects_without_the_sdks_two_minute_pause(adapter, feishu, inbox, reason):
    await feishu.disconnect(reason)
    await feishu.mention("still there?")
    assert (len(inbox.mentions), feishu.sockets.opened, feishu.violations) == (1, 2, [])


async def test_refused_reconnects_do_not_end_it(adapter, feishu, inbox):
    feishu.fail_next("endpoint", 200, error=1000040350)
    feishu.fail_next("endpoint", 502)
    feishu.sockets.refusals = 1
    await feishu.disconnect(None)
    await feishu.mention("still there?")
    assert (len(inbox.mentions), feishu.calls.count("endpoint")) == (1, 5)


async def test_a_hanging_endpoint_does_not_end_it(adapter, feishu, inbox, monkeypatch):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 1)
    feishu.fail_next("endpoint", hang=True)
    await feishu.disconnect(None)
    await feishu.mention("still there?")
    assert len(inbox.mentions) == 1


async def test_a_dead_peer_is_noticed(start, feishu, inbox, monkeypatch):
    monkeypatch.setattr(connection, "PROBE_SECONDS", 0.3)
    await start()
    await feishu.disconnect("silence")
    # The websockets library would take 40 s.
    await feishu.connected(timeout=30)
    await feishu.mention("still there?")
    assert len(inbox.mentions) == 1


async def test_it_sends_feishus_own_heartbeat(adapter, feishu):
    await feishu.wait_until(lambda: feishu.sockets.pings)
    assert feishu.violations == []


async def test_split_frames_are_joined_in_any_order(adapter, feishu, inbox):
    feishu.sockets.frame_bytes = 100
    await feishu.mention("订单服务很慢" * 200)
    assert [mention.text for mention in inbox.mentions] == ["订单服务很慢" * 200]
    assert (len(feishu.link.sent), feishu.violations) == (1, [])


async def test_a_click_in_a_card_frame_is_answered(feishu, inbox, card):
    feishu.sockets.click_frame_type = "card"
    await feishu.click(card, "Approve")
    assert len(inbox.clicks) == 1


async def test_two_adapters_in_one_process_both_hear(start, feishu, inbox):
    first = await start()
    await start()
    for number in range(8):
        await feishu.mention(f"number {number}")
    await first.stop()
    await feishu.mention("number 8")
    assert (len(inbox.mentions), feishu.violations) == (9, [])


async def test_it_knows_whether_it_is_connected(adapter, feishu):
    assert await adapter.is_connected()

    async def is_cut_off():
        return not await adapter.is_connected()

    feishu.sockets.refusals = 1000
    await feishu.disconnect(None)
    await feishu.wait_until(is_cut_off)
    feishu.sockets.refusals = 0
    await feishu.wait_until(adapter.is_connected)
    await adapter.stop()
    assert await is_cut_off()
